package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/schema"
)

func schemaCommand() *cobra.Command {
	var ofBundle bool
	command := &cobra.Command{
		Use:   "schema",
		Short: "Print the subgraph's SDL, for composition",
		Args:  exactArguments(0),
		RunE: func(command *cobra.Command, _ []string) error {
			if ofBundle {
				return printJSON(command, bundle.JSONSchema())
			}
			sdl, err := schema.SDL()
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(command.OutOrStdout(), sdl)
			return err
		},
	}
	command.Flags().BoolVar(&ofBundle, "bundle", false, "print the JSON Schema of a bundle instead, for editors")
	return command
}
