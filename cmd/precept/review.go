package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/client"
)

// reviewFlags are what who-can and access share.
type reviewFlags struct {
	remote        remoteFlags
	input         client.ReviewInput
	asCSV, asJSON bool
}

func (f *reviewFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	f.remote.add(flags)
	addAtFlag(flags, &f.input.AsOf)
	flags.BoolVar(&f.input.Unmasked, "unmasked", false, "list only where no column in question is masked")
	flags.BoolVar(&f.asCSV, "csv", false, "print CSV")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	command.MarkFlagsMutuallyExclusive("csv", "json")
}

func (f *reviewFlags) run(command *cobra.Command) error {
	server, err := f.remote.client()
	if err != nil {
		return err
	}
	f.input.Metalake = f.remote.metalake
	rows, err := server.Review(command.Context(), f.input)
	switch {
	case err != nil:
		return err
	case f.asJSON:
		return printJSON(command, rows)
	case f.asCSV:
		return client.WriteReviewCSV(command.OutOrStdout(), rows)
	}
	return client.WriteReview(command.OutOrStdout(), rows)
}

func whoCanCommand() *cobra.Command {
	var flags reviewFlags
	command := &cobra.Command{
		Use:     "who-can TYPE FULL_NAME",
		Short:   "List who may read a column, a table, or the tables of a schema or catalog",
		Example: "  precept who-can COLUMN lake.sales.customers.email --unmasked --at 2026-03-01",
		Args:    exactArguments(2),
		RunE: func(command *cobra.Command, args []string) error {
			objectType, err := catalog.ParseObjectType(strings.ToUpper(args[0]))
			if err != nil {
				return err
			}
			flags.input.Object = &catalog.Ref{Type: objectType, FullName: args[1]}
			return flags.run(command)
		},
	}
	flags.addTo(command)
	return command
}

func accessCommand() *cobra.Command {
	var flags reviewFlags
	command := &cobra.Command{
		Use:     "access USER",
		Short:   "List the tables that a user may read, and on what terms",
		Example: "  precept access ann --csv > ann.csv",
		Args:    exactArguments(1),
		RunE: func(command *cobra.Command, args []string) error {
			flags.input.User = &args[0]
			return flags.run(command)
		},
	}
	flags.addTo(command)
	addScopeFlag(command.Flags(), &flags.input.Object)
	return command
}
