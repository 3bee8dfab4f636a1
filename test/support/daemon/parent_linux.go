package daemon

import (
	"os/exec"
	"syscall"
)

// endWithParent has the kernel end the server when the tests crash or time out, unless the command says how itself.
func endWithParent(command *exec.Cmd) {
	if command.SysProcAttr == nil {
		command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	}
}
