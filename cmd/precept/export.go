package main

import (
	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/cli/client"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/internal/formats/document"
)

func exportCommand() *cobra.Command {
	var remote remoteFlags
	var input client.ExportInput
	var asJSON bool
	command := &cobra.Command{
		Use:     "export",
		Short:   "Print a metalake's tags, policies and roles as a bundle",
		Example: "  precept export --metalake demo > policies.yaml",
		Args:    exactArguments(0),
		RunE: func(command *cobra.Command, _ []string) error {
			server, err := remote.client()
			if err != nil {
				return err
			}
			input.Metalake = remote.metalake
			exported, err := server.Export(command.Context(), input)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(command, exported)
			}
			arranged, err := bundle.Arrange(exported)
			if err != nil {
				return err
			}
			return document.WriteYAML(command.OutOrStdout(), arranged)
		},
	}
	remote.add(command.Flags())
	addScopeFlag(command.Flags(), &input.Scope)
	addAtFlag(command.Flags(), &input.AsOf)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON instead of YAML")
	return command
}
