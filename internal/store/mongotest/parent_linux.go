package mongotest

import "syscall"

// dieWithParent has the kernel end mongod when the tests crash or time out.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
