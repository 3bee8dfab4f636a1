package postgres

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

const (
	superuser    = "postgres" // and the name of the first database
	patience     = time.Minute
	pollInterval = 20 * time.Millisecond
)

var errPortTaken = errors.New("another process took the port")

// A server is one postgres process and its files.
type server struct {
	programs installation
	dir      string
	addr     string
	password string // or any user of the machine could run programs as the server's user
	as       *syscall.SysProcAttr
	process  *os.Process
	exited   chan struct{}
}

func start(installed installation) (_ *server, err error) {
	s := &server{programs: installed, password: rand.Text()}
	if s.dir, err = os.MkdirTemp("", "precept-postgres-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.remove()
		}
	}()
	if err := s.initialize(); err != nil {
		return nil, err
	}
	for range 3 {
		if err = s.launch(); !errors.Is(err, errPortTaken) {
			break
		}
	}
	return s, err
}

func (s *server) initialize() (err error) {
	passwordFile := filepath.Join(s.dir, "password")
	if err := os.WriteFile(passwordFile, []byte(s.password), 0o600); err != nil {
		return err
	}
	if s.as, err = handOver(s.dir, passwordFile); err != nil {
		return err
	}
	output, err := s.command("initdb", "--pgdata", "data", "--username", superuser, "--pwfile", passwordFile,
		"--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C", "--no-sync").CombinedOutput()
	if errors.Is(err, os.ErrPermission) {
		return fmt.Errorf("%w; under root the server runs as nobody, so install PostgreSQL and set TMPDIR where any user can reach them", err)
	}
	if err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return nil
}

// command leaves out the environment, in which PG variables and time zones would change the server.
func (s *server) command(program string, arguments ...string) *exec.Cmd {
	command := exec.Command(s.programs.program(program), arguments...)
	command.Dir, command.Env, command.SysProcAttr = s.dir, []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH")}, s.as
	return command
}

func (s *server) launch() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.addr = listener.Addr().String()
	host, port, err := net.SplitHostPort(s.addr)
	if err := errors.Join(err, listener.Close()); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(s.dir, "postgres.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	command := s.command("postgres", "-D", "data", "-h", host, "-p", port, "-k", "", "-c", "fsync=off", "-c", "jit=off", "-c", "shared_buffers=32MB")
	command.Stdout, command.Stderr = log, log

	started, exited := make(chan error), make(chan struct{})
	go func() {
		defer close(exited)
		// Linux takes the parent to be the thread, so this one must outlive the server.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := command.Start()
		started <- err
		if err == nil {
			_ = command.Wait() // it ends by a signal, or its log says why
		}
	}()
	if err := <-started; err != nil {
		return err
	}
	s.process, s.exited = command.Process, exited
	return s.awaitReady(log.Name())
}

// awaitReady reads the log, as whatever answers on the port may not be ours.
func (s *server) awaitReady(logPath string) error {
	timeout := time.After(patience)
	for {
		failure := ""
		select {
		case <-s.exited:
			failure = "exited"
		case <-timeout:
			failure = "did not start in time"
		case <-time.After(pollInterval):
		}
		log, err := os.ReadFile(logPath)
		switch {
		case err != nil:
			return err
		case failure == "" && bytes.Contains(log, []byte("ready to accept connections")):
			return nil
		case failure == "":
		case bytes.Contains(log, []byte("already in use")):
			return errPortTaken
		default:
			return fmt.Errorf("postgres %s; its log is:\n%s", failure, log)
		}
	}
}

func (s *server) url(database string) string {
	return "postgres://" + superuser + ":" + s.password + "@" + s.addr + "/" + database + "?sslmode=disable"
}

func (s *server) run(url, sql string) (string, error) {
	command := exec.Command(s.programs.program("psql"), "--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set", "ON_ERROR_STOP=1", url)
	var problems bytes.Buffer
	command.Env, command.Stdin, command.Stderr = []string{"PGCLIENTENCODING=UTF8"}, strings.NewReader(sql), &problems
	rows, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("psql: %w\n%s", err, &problems)
	}
	return strings.TrimSuffix(string(rows), "\n"), nil
}

// remove asks for an immediate shutdown. A kill would leave the server's children and shared memory behind.
func (s *server) remove() {
	if s.process != nil {
		if s.process.Signal(syscall.SIGQUIT) != nil {
			_ = s.process.Kill() // it has ended already, or the system has no signals
		}
		<-s.exited
	}
	_ = os.RemoveAll(s.dir) // what stays is in the system's temporary directory
}
