package mongotest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const (
	patience     = time.Minute
	pollInterval = 20 * time.Millisecond
)

var errPortTaken = errors.New("another process took the port")

// A Server is one mongod process and its files.
type Server struct {
	Addr string // host and port

	advertised string // the address that its replica set knows it by
	binary     string
	flags      []string
	dir        string
	process    *os.Process
	exited     chan struct{}
}

// StartStandalone starts a server that is in no replica set, for the length of the test.
func StartStandalone(t testing.TB) *Server {
	t.Helper()
	server, err := startServer(findMongod(t), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.remove)
	return server
}

// Kill ends the process as a crash would, and keeps its files.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Kill() // fails only when it has ended already
		<-s.exited
	}
}

// Restart kills the server if it is running, and starts it on the same port and files.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.Kill()
	if err := s.launch(); err != nil {
		t.Fatal(err)
	}
}

func (s *Server) remove() {
	s.Kill()
	_ = os.RemoveAll(s.dir) // what stays is in the system's temporary directory
}

func startServer(binary string, flags []string) (*Server, error) {
	dir, err := os.MkdirTemp("", "precept-mongod-")
	if err != nil {
		return nil, err
	}
	s := &Server{binary: binary, flags: flags, dir: dir}
	for range 3 {
		if s.Addr, err = freeAddr(); err == nil {
			err = s.launch()
		}
		if !errors.Is(err, errPortTaken) {
			break
		}
	}
	if err != nil {
		s.remove()
		return nil, err
	}
	return s, nil
}

func freeAddr() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func (s *Server) launch() error {
	host, port, err := net.SplitHostPort(s.Addr)
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(s.dir, "mongod.log"))
	if err != nil {
		return err
	}
	defer log.Close()

	args := []string{
		"--bind_ip", host, "--port", port, "--dbpath", s.dir,
		"--wiredTigerCacheSizeGB", "0.5",
		"--wiredTigerEngineConfigString", "log=(prealloc=false,file_max=10MB)",
		"--setParameter", "diagnosticDataCollectionEnabled=false",
	}
	if runtime.GOOS != "windows" {
		args = append(args, "--nounixsocket")
	}
	cmd := exec.Command(s.binary, append(args, s.flags...)...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = dieWithParent()

	started, exited := make(chan error), make(chan struct{})
	go func() {
		defer close(exited)
		// Linux takes the parent to be the thread, so this one must outlive mongod.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // it ends by being killed, or its log says why
		}
	}()
	if err := <-started; err != nil {
		return fmt.Errorf("start mongod: %w", err)
	}
	s.process, s.exited = cmd.Process, exited
	return s.awaitListening(log.Name())
}

// awaitListening reads the log, as whatever answers on the port may not be ours.
func (s *Server) awaitListening(logPath string) error {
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
		case failure == "" && bytes.Contains(log, []byte("Waiting for connections")):
			return nil
		case failure == "":
		case bytes.Contains(log, []byte("already in use")):
			return fmt.Errorf("start mongod on %s: %w", s.Addr, errPortTaken)
		default:
			return fmt.Errorf("mongod %s; its log ends:\n%s", failure, log[max(0, len(log)-4096):])
		}
	}
}

// connect lends a client that talks to this server alone.
func (s *Server) connect(use func(context.Context, *mongo.Client) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	client, err := mongo.Connect(options.Client().SetHosts([]string{s.Addr}).SetDirect(true))
	if err != nil {
		return err
	}
	return errors.Join(use(ctx, client), client.Disconnect(ctx))
}
