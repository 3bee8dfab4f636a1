package mongotest

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/precept-gql/precept/test/support/daemon"
)

const (
	patience     = time.Minute
	pollInterval = 20 * time.Millisecond
)

// A Server is one mongod process and its files.
type Server struct {
	Addr string // host and port

	advertised string // the address that its replica set knows it by
	binary     string
	flags      []string
	dir        string
	process    *daemon.Process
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
func (s *Server) Kill() { s.process.Stop(os.Kill) }

// Restart kills the server if it is running, and starts it on the same port and files.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.Kill()
	// Another test may have been given the port while the server was down.
	err := s.launch()
	for deadline := time.Now().Add(patience); errors.Is(err, daemon.ErrPortTaken) && time.Now().Before(deadline); {
		err = s.launch()
	}
	if err != nil {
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
	err = daemon.OnFreePort(func(host, port string) error {
		s.Addr = net.JoinHostPort(host, port)
		return s.launch()
	})
	if err != nil {
		s.remove()
		return nil, err
	}
	return s, nil
}

func (s *Server) launch() error {
	host, port, err := net.SplitHostPort(s.Addr)
	if err != nil {
		return err
	}
	args := []string{
		"--bind_ip", host, "--port", port, "--dbpath", s.dir,
		"--wiredTigerCacheSizeGB", "2", // a transaction may fill only about a tenth of it
		"--wiredTigerEngineConfigString", "log=(prealloc=false,file_max=10MB)",
		"--setParameter", "diagnosticDataCollectionEnabled=false",
	}
	if runtime.GOOS != "windows" {
		args = append(args, "--nounixsocket")
	}
	process, err := daemon.Start(exec.Command(s.binary, append(args, s.flags...)...), filepath.Join(s.dir, "mongod.log"), "Waiting for connections")
	if err == nil {
		s.process = process
	}
	return err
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
