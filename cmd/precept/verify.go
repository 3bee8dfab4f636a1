package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/bolt"
	"github.com/precept-gql/precept/internal/store/location"
)

func verifyCommand() *cobra.Command {
	var data dataFlags
	source := locationChoice{flags: []string{"data-dir", "mongodb-uri"}}
	command := &cobra.Command{
		Use:   "verify",
		Short: "Check every stored row against its checksum",
		Long: "Read every row and access log entry of a store, and list those that are damaged. It fails if there is one.\n\n" +
			"Name MongoDB (--mongodb-uri), whose servers may keep running, or an embedded store that no server has open (--data-dir).",
		Args: source.arguments(0),
		RunE: func(command *cobra.Command, _ []string) error {
			chosen, err := source.choose(command.Flags())
			if err != nil {
				return err
			}
			opened, err := data.only(chosen).OpenExisting(command.Context())
			switch {
			case errors.Is(err, bolt.ErrNoStore):
				return fmt.Errorf("%w; name it with --data-dir or --mongodb-uri", err)
			case errors.Is(err, bolt.ErrLocked):
				return fmt.Errorf("%s is %w; stop the server, or run `precept backup --url`, which checks the rows as it reads them",
					data.store.File(), bolt.ErrLocked)
			case err != nil:
				return err
			}
			if opened.LostLog != "" {
				fmt.Fprintf(command.ErrOrStderr(), "Warning: %s: %s\n", opened.LostLog, location.LostLogWarning)
			}
			return errors.Join(verify(command, opened, command.OutOrStdout()), opened.Store.Close())
		},
	}
	data.addLocationFlags(command.Flags())
	return command
}

func verify(command *cobra.Command, opened location.Opened, out io.Writer) error {
	damaged := 0
	read, err := opened.Store.Verify(command.Context(), func(damage *store.Damage) {
		damaged++
		fmt.Fprintln(out, damage)
	})
	if err != nil {
		return fmt.Errorf("verify %s: %w", opened.Name, err)
	}
	fmt.Fprintf(out, "Checked %s\nMetalakes: %d, rows: %d, access log entries: %d, damaged: %d\n",
		opened.Name, read.Metalakes, read.Rows, read.LogEntries, damaged)
	if damaged > 0 {
		return fmt.Errorf("%w; restore the latest backup into a new store", store.ErrDamaged)
	}
	return nil
}
