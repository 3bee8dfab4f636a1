package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/schema"
)

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the subgraph's SDL, for composition",
		Args:  arguments(0),
		RunE: func(command *cobra.Command, _ []string) error {
			sdl, err := schema.SDL()
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(command.OutOrStdout(), sdl)
			return err
		},
	}
}
