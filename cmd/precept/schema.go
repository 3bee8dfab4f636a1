package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/schema"
)

func schemaCommand() *cobra.Command {
	var ofBundle, forClients bool
	var prefix schema.Prefix
	command := &cobra.Command{
		Use:   "schema",
		Short: "Print the subgraph's SDL, for composition",
		Args:  exactArguments(0),
		RunE: func(command *cobra.Command, _ []string) error {
			if ofBundle {
				return printJSON(command, bundle.JSONSchema())
			}
			if err := prefix.Check(); err != nil {
				return fmt.Errorf("--prefix: %w", err)
			}
			render := prefix.SDL
			if forClients {
				render = prefix.API
			}
			sdl, err := render()
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(command.OutOrStdout(), sdl)
			return err
		},
	}
	command.Flags().BoolVar(&ofBundle, "bundle", false, "print the JSON Schema of a bundle instead, for editors")
	command.Flags().BoolVar(&forClients, "api", false, "print a plain schema without federation, for client tools")
	command.Flags().StringVar((*string)(&prefix), "prefix", "", "print the schema that serve --subgraph-prefix gives with this `prefix`")
	return command
}
