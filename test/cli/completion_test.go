package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestEachShellGetsAScriptThatAsksTheBinary(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		harness.Holds(t, run(t, "completion", shell).Succeeded(t), "# "+shell+" completion", "for precept", cobra.ShellCompRequestCmd)
	}
}

func TestCompletionOffersWhatTheHelpAsksFor(t *testing.T) {
	const files, folders, nothingElse = cobra.ShellCompDirectiveDefault, cobra.ShellCompDirectiveFilterDirs, cobra.ShellCompDirectiveNoFileComp
	for _, c := range []struct {
		typed, words string
		then         cobra.ShellCompDirective
	}{
		{"pol", "policies", nothingElse},
		{"policies ", "catalog schema table view fileset topic model function column", nothingElse},
		{"policies table ", "", nothingElse},
		{"policies --meta", "--metalake", nothingElse},
		{"policies --metalake ", "", nothingElse},
		{"import ", "", files},
		{"import a.csv ", "", nothingElse},
		{"apply a.yaml b.yaml ", "", files},
		{"serve ", "", nothingElse},
		{"serve --tls-cert-file ", "", files},
		{"serve --data-dir ", "", folders},
	} {
		t.Run(c.typed, func(t *testing.T) {
			offered := run(t, strings.Split(cobra.ShellCompNoDescRequestCmd+" "+c.typed, " ")...).Succeeded(t)
			harness.Equal(t, strings.Fields(offered), strings.Fields(fmt.Sprintf("%s :%d", c.words, c.then)))
		})
	}
}
