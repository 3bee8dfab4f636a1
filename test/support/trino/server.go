// Package trino runs a real Trino for tests, on the loopback interface.
// Trino is large, so tests that use it carry the build tag `engines`, and .ci/engines runs them.
package trino

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/precept-gql/precept/test/support/daemon"
	"github.com/precept-gql/precept/test/support/harness"
)

// MemoryCatalog is the content of a file catalog/NAME.properties whose tables are kept in memory.
const MemoryCatalog = "connector.name=memory\n"

// A Server is one Trino process, with only the plugins that tests use.
type Server struct {
	URL string
	dir string
}

// Start runs a server until the test ends. It takes about 20 seconds, so share one between subtests.
// etc holds more files for Trino's etc folder by name, such as catalogs and access-control.properties, or more lines for config.properties.
func Start(t testing.TB, etc map[string]string) *Server {
	t.Helper()
	home := harness.Installed(t, "trino")
	s := &Server{dir: t.TempDir()}
	plugins := filepath.Join(s.dir, "plugin")
	failed := os.Mkdir(plugins, 0o700)
	for _, name := range []string{"memory", "iceberg", "opa", "geospatial", "postgresql", "tpch", "tpcds"} {
		failed = errors.Join(failed, os.Symlink(filepath.Join(home, "plugin", name), filepath.Join(plugins, name)))
	}
	if failed != nil {
		t.Fatal(failed)
	}
	err := daemon.OnFreePort(func(host, port string) error {
		if err := s.configure(host, port, etc); err != nil {
			return err
		}
		process, err := s.launch(home)
		t.Cleanup(func() { process.Stop(os.Kill) })
		return err
	})
	if err != nil {
		t.Fatalf("start Trino: %v", err)
	}
	harness.Eventually(t, "Trino has found itself", func() bool { return s.hasFoundItself(t) })
	return s
}

func (s *Server) configure(host, port string, etc map[string]string) (err error) {
	s.URL = "http://" + net.JoinHostPort(host, port)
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
	for name, content := range etc {
		files[name] += content
	}
	for name, content := range files {
		path := filepath.Join(s.dir, "etc", name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
	}
	return err
}

func (s *Server) launch(home string) (*daemon.Process, error) {
	command := exec.Command("java", "-Xmx3g", "--sun-misc-unsafe-memory-access=allow", "--enable-native-access=ALL-UNNAMED",
		"-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m",
		"-Djdk.attach.allowAttachSelf=true", "-Dfile.encoding=UTF-8", "-Duser.timezone=UTC", "-Dconfig=etc/config.properties",
		"-cp", filepath.Join(home, "lib", "*"), "io.trino.server.TrinoServer")
	command.Dir = s.dir
	return daemon.Start(command, filepath.Join(s.dir, "trino.log"), "SERVER STARTED")
}

// hasFoundItself is false for some seconds after the start, while tables cannot be read.
func (s *Server) hasFoundItself(t testing.TB) bool {
	types, err := Session{Server: s}.Query(t.Context(), "SELECT * FROM system.jdbc.table_types")
	return err == nil && len(types.Rows) > 0
}
