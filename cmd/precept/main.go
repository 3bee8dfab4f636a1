// Command precept serves data-governance policies as a GraphQL federation subgraph,
// and talks to such a server.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/formats/document"
)

// errNeedsALook ends a command that did its work, and found that data may be less protected than it should be.
var errNeedsALook = errors.New("protection needs a look; see above")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "precept:", err)
		if errors.Is(err, errNeedsALook) {
			os.Exit(3)
		}
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "precept",
		Short: "Data-governance policies as a GraphQL federation subgraph",
		Long: "Precept keeps data-governance policies and answers which of them apply to an object.\n\n" +
			"Every flag has a variable: --data-dir is PRECEPT_DATA_DIR. The flag wins.",
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error { return applyEnvironment(command.Flags()) },
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
	})
	root.AddCommand(serveCommand(), demoCommand(), tokenCommand(), schemaCommand(),
		syncCommand(), classifyCommand(), pushCommand(), importCommand(),
		policiesCommand(), explainCommand(), historyCommand(), exportCommand(), applyCommand(),
		whoCanCommand(), accessCommand(), checkCommand(), offboardCommand(),
		backupCommand(), restoreCommand(), verifyCommand(), versionCommand())
	addVersionFlag(root)
	addCompletion(root)
	return root
}

// exactArguments refuses any other number of arguments than this, and shows the usage.
func exactArguments(count int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) != count {
			return fmt.Errorf("got %d arguments, but the usage is `%s`", len(args), command.UseLine())
		}
		return nil
	}
}

func printJSON(command *cobra.Command, value any) error {
	encoder := json.NewEncoder(document.Escaping(command.OutOrStdout()))
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
