package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/backup"
)

func restoreCommand() *cobra.Command {
	var data dataFlags
	var verifyOnly bool
	target := locationChoice{flags: []string{"data-dir", "mongodb-uri"}}
	command := &cobra.Command{
		Use:   "restore FILE",
		Short: "Fill an empty store from a backup",
		Long: "Fill an empty store of either kind from a backup of either kind. The whole file is checked first.\n" +
			"If a restore is interrupted, no server starts on the store until it has been run again.",
		Example: "  precept restore monday.backup --mongodb-uri mongodb://127.0.0.1:27017/precept",
		Args:    target.arguments(1),
		RunE: func(command *cobra.Command, args []string) error {
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			if verifyOnly {
				summary, err := backup.Verify(command.Context(), file)
				if err != nil {
					return fmt.Errorf("checking %s: %w", args[0], err)
				}
				_, err = fmt.Fprintf(command.OutOrStdout(), "%s is whole, and nothing was restored\n%s\n", args[0], summary)
				return err
			}
			chosen, err := target.choose(command.Flags())
			if err != nil {
				return err
			}
			var into store.Restorer
			summary, err := backup.Restore(command.Context(), file, func(ctx context.Context) (_ store.Restorer, err error) {
				into, err = data.only(chosen).OpenEmpty(ctx)
				return into, err
			})
			if err != nil {
				return fmt.Errorf("restoring %s: %w", args[0], err)
			}
			_, err = fmt.Fprintf(command.OutOrStdout(), "Restored %s into %s\n%s\n", args[0], into.Location(), summary)
			return err
		},
	}
	data.addLocationFlags(command.Flags())
	command.Flags().BoolVar(&verifyOnly, "verify-only", false, "check the file, and open no store")
	return command
}
