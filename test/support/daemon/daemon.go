// Package daemon runs the other servers that tests need, and ends them with the tests.
package daemon

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// patience is how long a start may take. It measures nothing.
const patience = 3 * time.Minute

// ErrPortTaken is what Start returns for a server that could not listen.
var ErrPortTaken = errors.New("another process took the port")

// A Process is a server that has started.
type Process struct {
	process *os.Process
	exited  chan struct{}
}

// OnFreePort calls start with a loopback address, and with another if Start found that one taken.
func OnFreePort(start func(host, port string) error) (err error) {
	for range 3 {
		listener, failed := net.Listen("tcp", "127.0.0.1:0")
		if failed != nil {
			return failed
		}
		host, port, failed := net.SplitHostPort(listener.Addr().String())
		if failed := errors.Join(failed, listener.Close()); failed != nil {
			return failed
		}
		if err = start(host, port); !errors.Is(err, ErrPortTaken) {
			break
		}
	}
	return err
}

// Start runs a command until its output holds some words. Whatever answers on its port may not be ours, so that is not asked.
func Start(command *exec.Cmd, logPath, ready string) (*Process, error) {
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	endWithParent(command)

	started, exited := make(chan error), make(chan struct{})
	go func() {
		defer close(exited)
		// Linux takes the parent to be the thread, so this one must outlive the server.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := command.Start()
		if started <- err; err == nil {
			_ = command.Wait() // it ends by a signal, or its log says why
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	p := &Process{command.Process, exited}
	if err := p.await(logPath, ready); err != nil {
		p.Stop(os.Kill)
		return nil, fmt.Errorf("starting %s: %w", command.Path, err)
	}
	return p, nil
}

func (p *Process) await(logPath, ready string) error {
	for timeout := time.After(patience); ; {
		failure := ""
		select {
		case <-p.exited:
			failure = "it exited"
		case <-timeout:
			failure = "it did not start in time"
		case <-time.After(20 * time.Millisecond):
		}
		log, err := os.ReadFile(logPath)
		switch {
		case err != nil:
			return err
		case failure == "" && bytes.Contains(log, []byte(ready)):
			return nil
		case failure == "":
		case bytes.Contains(log, []byte("already in use")):
			return ErrPortTaken
		default:
			return fmt.Errorf("%s; its log ends:\n%s", failure, log[max(0, len(log)-8000):])
		}
	}
}

// Exited is closed once the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Stop sends a signal, and waits for the process to end. It does nothing to nil.
func (p *Process) Stop(signal os.Signal) {
	if p == nil {
		return
	}
	if p.process.Signal(signal) != nil {
		_ = p.process.Kill() // it has ended already, or the system has no signals
	}
	<-p.exited
}
