package postgres

import (
	"errors"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// handOver gives files to the user that the server runs as, and returns how to run it so.
// PostgreSQL refuses to run as root, whose place nobody takes. It ends when the tests do.
func handOver(paths ...string) (*syscall.SysProcAttr, error) {
	as := &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() != 0 {
		return as, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, badUser := strconv.Atoi(nobody.Uid)
	gid, badGroup := strconv.Atoi(nobody.Gid)
	if err := errors.Join(badUser, badGroup); err != nil {
		return nil, err
	}
	for _, path := range paths {
		if err := os.Chown(path, uid, gid); err != nil {
			return nil, err
		}
	}
	as.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return as, nil
}
