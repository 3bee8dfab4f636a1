//go:build engines

// Package real runs Precept beside the real programs that it works with. .ci/engines installs those, and runs it.
package real

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/postgres"
)

func TestMain(m *testing.M) {
	defer postgres.Stop()
	harness.Main(m)
}

type M = harness.M

// folderOf writes files, by their relative names, into a new folder.
func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// java runs a source file of testdata with a folder of the installed libraries.
func java(t *testing.T, libraries, file string, arguments ...string) *exec.Cmd {
	classPath := filepath.Join(harness.Installed(t, libraries), "*")
	return exec.Command("java", append([]string{"-XX:TieredStopAtLevel=1", "-cp", classPath, filepath.Join("testdata", file)}, arguments...)...)
}

// dbt runs in a project's folder, which also holds its profile. It sends no statistics, and looks for no update.
func dbt(t *testing.T, project string, arguments ...string) {
	t.Helper()
	command := exec.Command("dbt", append([]string{"--no-send-anonymous-usage-stats", "--no-version-check", "--no-use-colors"}, arguments...)...)
	command.Dir = project
	command.Env = append(os.Environ(), "DBT_PROFILES_DIR="+project)
	harness.Finish(t, command).Succeeded(t)
}
