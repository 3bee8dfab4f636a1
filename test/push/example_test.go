package push

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/precept-gql/precept/test/support/daemon"
	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/postgres"
)

func TestExamplePrintsCommandsThatShowWhatItsPageDoes(t *testing.T) {
	t.Parallel()
	harness.NeedPrograms(t, "bash")
	folder := filepath.Join(harness.Root(t), "examples", "postgres")
	log := filepath.Join(t.TempDir(), "log")
	path := "PATH=" + filepath.Dir(postgres.Psql(t)) + ":" + os.Getenv("PATH")
	err := daemon.OnFreePort(func(_, port string) error {
		command := exec.Command("bash", filepath.Join(folder, "run.sh"))
		command.Env = append(os.Environ(), path, "PRECEPT="+harness.Binary(t), "PGPORT="+port, "PRECEPT_LISTEN=127.0.0.1:0")
		process, err := daemon.Start(command, log, "Ctrl-C")
		t.Cleanup(func() { process.Stop(syscall.SIGTERM) })
		return err
	})
	harness.Equal(t, err, nil)
	printed, _ := os.ReadFile(log)
	page, _ := os.ReadFile(filepath.Join(folder, "README.md"))
	commands := regexp.MustCompile(`(?m)^ *psql .*`).FindAllString(string(printed), -1)
	harness.Equal(t, len(commands), 3)
	for _, text := range commands {
		command := exec.Command("bash", "-c", text)
		command.Env = []string{path, "PGTZ=UTC"}
		output, _ := command.CombinedOutput()
		for line := range strings.Lines(string(output)) {
			harness.Holds(t, string(page), strings.TrimRight(line, " \n")+"\n")
		}
	}
}
