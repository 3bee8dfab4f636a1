package harness

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/precept-gql/precept/internal/server/identity"
)

// patience is how long a test waits for something that must happen. It measures nothing.
const patience = 90 * time.Second

// A Process is the real binary, serving.
type Process struct {
	Server
	DataDir        string
	Stdout, Stderr Output

	t         testing.TB
	program   string // another build to run, or empty
	arguments []string
	command   *exec.Cmd
	exited    chan struct{}
}

// An Output collects what a running program prints.
type Output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Serve runs `precept serve` with more flags on a loopback port, until the test ends.
func Serve(t testing.TB, flags ...string) *Process {
	t.Helper()
	return Launch(t, t.TempDir(), append([]string{"serve"}, flags...)...)
}

// Launch runs serve or demo with a data folder, which replicas share, and waits until it is ready.
func Launch(t testing.TB, dataDir string, arguments ...string) *Process {
	t.Helper()
	return launch(&Process{DataDir: dataDir, t: t, arguments: arguments})
}

// LaunchProgram is Launch for another build of the command, such as an earlier release.
func LaunchProgram(t testing.TB, program, dataDir string, arguments ...string) *Process {
	t.Helper()
	return launch(&Process{DataDir: dataDir, t: t, program: program, arguments: arguments})
}

func launch(p *Process) *Process {
	p.t.Helper()
	p.plain = plainClient()
	p.start("127.0.0.1:0")
	p.t.Cleanup(p.Kill)
	var err error
	if p.Key, err = identity.LoadKey(filepath.Join(p.DataDir, "token.key")); err != nil {
		p.t.Fatal(err)
	}
	return p
}

var listening = regexp.MustCompile(`"msg":"listening","address":"([^"]+)"`)

// start tries again while the address is taken, as another test may have been given the port of a server that was down.
func (p *Process) start(address string) {
	p.t.Helper()
	Eventually(p.t, address+" is free", func() bool { return p.tryStart(address) })
}

func (p *Process) tryStart(address string) (free bool) {
	p.t.Helper()
	free = true
	logged := len(p.Stderr.String())
	command, exited := Command(p.t, append(p.arguments, "--listen", address, "--data-dir", p.DataDir)...), make(chan struct{})
	command.Path = cmp.Or(p.program, command.Path)
	command.Stdout, command.Stderr = &p.Stdout, &p.Stderr
	if err := command.Start(); err != nil {
		p.t.Fatal(err)
	}
	p.command, p.exited = command, exited
	go func() {
		_ = command.Wait() // Stop reports the exit code
		close(exited)
	}()
	Eventually(p.t, "the server gets ready", func() bool {
		select {
		case <-exited:
			if free = !strings.Contains(p.Stderr.String()[logged:], address+": bind: address already in use"); free {
				p.t.Fatalf("the server ended:\n%s", p.Stderr.String())
			}
			return true
		default:
		}
		match := listening.FindStringSubmatch(p.Stderr.String()[logged:])
		if match == nil {
			return false
		}
		if p.URL == "" && p.secure != nil {
			p.URL = "https://" + match[1]
		} else if p.URL == "" {
			p.URL = "http://" + match[1]
		}
		response, err := (&Caller{Server: &p.Server, t: p.t}).TrySend(http.MethodGet, "/readyz", nil)
		return err == nil && response.Status == http.StatusOK
	})
	return free
}

// Pid returns the id of the process.
func (p *Process) Pid() int { return p.command.Process.Pid }

// Kill ends the process as `kill -9` does.
func (p *Process) Kill() { p.Stop(os.Kill) }

// Stop sends a signal, waits for the process to end, and returns its exit code.
func (p *Process) Stop(signal os.Signal) int {
	_ = p.command.Process.Signal(signal) // it may have ended already
	<-p.exited
	p.client().CloseIdleConnections()
	return p.command.ProcessState.ExitCode()
}

// Restart starts a process that has ended again, on the same address and data.
func (p *Process) Restart() {
	p.t.Helper()
	_, address, _ := strings.Cut(p.URL, "://")
	p.start(address)
}

// Eventually waits until a condition holds, and fails the test if it never does.
func Eventually(t T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// ServeCapped is Serve for a server that Linux gives no more than so many bytes of writable memory (RLIMIT_DATA).
func ServeCapped(t testing.TB, bytes int, flags ...string) *Process {
	t.Helper()
	script := filepath.Join(t.TempDir(), "capped")
	if err := os.WriteFile(script, fmt.Appendf(nil, "#!/bin/sh\nulimit -d %d && exec '%s' \"$@\"\n", bytes>>10, Binary(t)), 0o700); err != nil {
		t.Fatal(err)
	}
	return LaunchProgram(t, script, t.TempDir(), append([]string{"serve"}, flags...)...)
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// PeakMiB returns the most memory that the process has had resident. It needs Linux.
func (p *Process) PeakMiB() int {
	p.t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid()))
	if err != nil {
		p.t.Fatalf("the server has gone (%v):\n%s", err, p.Stderr.String())
	}
	kiB, _ := strconv.Atoi(string(highWaterMark.FindSubmatch(status)[1]))
	return kiB >> 10
}
