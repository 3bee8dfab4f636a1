package main

import (
	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/cli/client"
)

func historyCommand() *cobra.Command {
	var remote remoteFlags
	var asJSON bool
	command := &cobra.Command{
		Use:     "history POLICY",
		Short:   "Show a policy's versions, and the differences between them",
		Example: "  precept history retention_30d --metalake demo",
		Args:    exactArguments(1),
		RunE: func(command *cobra.Command, args []string) error {
			server, err := remote.client()
			if err != nil {
				return err
			}
			versions, err := server.History(command.Context(), remote.metalake, args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(command, versions)
			}
			return client.WriteHistory(command.OutOrStdout(), versions)
		},
	}
	remote.add(command.Flags())
	command.Flags().BoolVar(&asJSON, "json", false, "print each version whole, as JSON")
	return command
}
