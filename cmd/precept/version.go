package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/version"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and the stored format that it writes",
		Args:  exactArguments(0),
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(command.OutOrStdout(), "precept", describeBuild())
			return err
		},
	}
}

// addVersionFlag makes --version print what the command does. cobra's own flag would take -v too, for good.
func addVersionFlag(root *cobra.Command) {
	root.Version = describeBuild()
	root.SetVersionTemplate("precept {{.Version}}\n")
	root.Flags().Bool("version", false, "print the version")
}

func describeBuild() string {
	return fmt.Sprintf("%s (stored format %d, %s, %s/%s)", version.String(), store.Format, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
