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
	"strings"
	"syscall"

	"github.com/precept-gql/precept/test/support/daemon"
)

const superuser = "postgres" // and the name of the first database

// A server is one postgres process and its files.
type server struct {
	programs installation
	dir      string
	addr     string
	password string // or any user of the machine could run programs as the server's user
	as       *syscall.SysProcAttr
	process  *daemon.Process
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
	return s, daemon.OnFreePort(s.launch)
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

func (s *server) launch(host, port string) (err error) {
	s.addr = net.JoinHostPort(host, port)
	command := s.command("postgres", "-D", "data", "-h", host, "-p", port, "-k", "", "-c", "fsync=off", "-c", "jit=off", "-c", "shared_buffers=32MB")
	s.process, err = daemon.Start(command, filepath.Join(s.dir, "postgres.log"), "ready to accept connections")
	return err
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
	s.process.Stop(syscall.SIGQUIT)
	_ = os.RemoveAll(s.dir) // what stays is in the system's temporary directory
}
