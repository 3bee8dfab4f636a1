// Package trino runs a real Trino 434 for tests, on the loopback interface.
// Trino is large, so tests that use it carry the build tag `trino`, and fail without it.
package trino

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

const (
	patience     = 3 * time.Minute
	pollInterval = 200 * time.Millisecond
)

// MemoryCatalog is the content of a file catalog/NAME.properties whose tables are kept in memory.
const MemoryCatalog = "connector.name=memory\n"

// A Server is one Trino process, with the memory connector alone.
type Server struct {
	URL    string
	dir    string
	exited chan struct{}
}

// Start runs a server until the test ends. It takes about 20 seconds, so share one between subtests.
// etc holds more files for Trino's etc folder by name, such as catalogs and access-control.properties.
func Start(t testing.TB, etc map[string]string) *Server {
	t.Helper()
	home := find(t)
	s := &Server{dir: t.TempDir(), exited: make(chan struct{})}
	if err := s.configure(home, etc); err != nil {
		t.Fatalf("configure Trino: %v", err)
	}
	process, err := s.launch(home)
	if err != nil {
		t.Fatalf("start Trino, which needs Java 17 or later on PATH: %v", err)
	}
	t.Cleanup(func() {
		_ = process.Kill() // it may have ended already
		<-s.exited
	})
	s.awaitReady(t)
	return s
}

// find takes Trino's own folder, or a conda environment that holds it.
func find(t testing.TB) string {
	t.Helper()
	named := os.Getenv("PRECEPT_TEST_TRINO")
	for _, home := range []string{named, filepath.Join(named, "opt", "trino-server")} {
		home, err := filepath.Abs(home)
		if _, missing := os.Stat(filepath.Join(home, "plugin", "memory")); named != "" && err == nil && missing == nil {
			return home
		}
	}
	t.Fatalf("PRECEPT_TEST_TRINO is %q; name the folder of Trino 434, "+
		"which `micromamba create -p FOLDER -c conda-forge --no-deps trino-server=434` installs", named)
	return ""
}

func (s *Server) configure(home string, etc map[string]string) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.URL = "http://" + listener.Addr().String()
	host, port, err := net.SplitHostPort(listener.Addr().String())
	if err := errors.Join(err, listener.Close()); err != nil {
		return err
	}
	files := map[string]string{"config.properties": fmt.Sprintf(`node.environment=test
node.id=test
node.bind-ip=%[1]s
node.internal-address=%[1]s
http-server.http.port=%[2]s
http-server.log.enabled=false
discovery.uri=%[3]s
plugin.dir=plugin
web-ui.enabled=false
`, host, port, s.URL)}
	maps.Copy(files, etc)
	for name, content := range files {
		path := filepath.Join(s.dir, "etc", name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
	}
	plugins := filepath.Join(s.dir, "plugin")
	return errors.Join(err, os.Mkdir(plugins, 0o700), os.Symlink(filepath.Join(home, "plugin", "memory"), filepath.Join(plugins, "memory")))
}

func (s *Server) logPath() string { return filepath.Join(s.dir, "trino.log") }

func (s *Server) launch(home string) (*os.Process, error) {
	log, err := os.Create(s.logPath())
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command := exec.Command("java", "-Xmx1500m", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m",
		"-Djdk.attach.allowAttachSelf=true", "-Dfile.encoding=UTF-8", "-Duser.timezone=UTC", "-Dconfig=etc/config.properties",
		"-cp", filepath.Join(home, "lib", "*"), "io.trino.server.TrinoServer")
	command.Dir, command.Stdout, command.Stderr, command.SysProcAttr = s.dir, log, log, endsWithParent()

	started := make(chan error)
	go func() {
		defer close(s.exited)
		// Linux takes the parent to be the thread, so this one must outlive the server.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := command.Start()
		started <- err
		if err == nil {
			_ = command.Wait() // it is killed, or its log says why it ended
		}
	}()
	err = <-started
	return command.Process, err
}

// awaitReady reads the log, as whatever answers on the port may not be ours.
func (s *Server) awaitReady(t testing.TB) {
	t.Helper()
	for timeout := time.After(patience); ; {
		failure := ""
		select {
		case <-s.exited:
			failure = "exited"
		case <-timeout:
			failure = "did not start in time"
		case <-time.After(pollInterval):
		}
		log, err := os.ReadFile(s.logPath())
		switch {
		case err != nil:
			t.Fatal(err)
		case failure != "":
			t.Fatalf("Trino %s; its log ends:\n%s", failure, log[max(0, len(log)-8000):])
		case bytes.Contains(log, []byte("SERVER STARTED")) && s.hasFoundItself(t):
			return
		}
	}
}

// hasFoundItself is false for some seconds after the start, while tables cannot be read.
func (s *Server) hasFoundItself(t testing.TB) bool {
	nodes, err := Session{Server: s}.Query(t.Context(), "SELECT node_id FROM system.runtime.nodes WHERE state = 'active'")
	return err == nil && len(nodes.Rows) > 0
}
