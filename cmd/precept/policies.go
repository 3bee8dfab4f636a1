package main

import (
	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/client"
)

func policiesCommand() *cobra.Command {
	var remote remoteFlags
	var asJSON bool
	command := &cobra.Command{
		Use:     "policies TYPE FULL_NAME",
		Short:   "Show the policies that apply to an object, and where they come from",
		Example: "  precept policies table lake.sales.orders --metalake demo",
		Args:    exactArguments(2),
		RunE: func(command *cobra.Command, args []string) error {
			objectType, err := catalog.ParseObjectType(args[0])
			if err != nil {
				return err
			}
			server, err := remote.client()
			if err != nil {
				return err
			}
			object := catalog.Ref{Type: objectType, FullName: args[1]}
			policies, registered, err := server.EffectivePolicies(command.Context(), remote.metalake, object)
			if err != nil {
				return err
			}
			if !registered {
				client.Warn(command.ErrOrStderr(), args[1]+" is not registered, so this is just what the name would inherit")
			}
			if !asJSON {
				return client.WritePolicies(command.OutOrStdout(), policies)
			}
			return printJSON(command, policies)
		},
	}
	remote.add(command.Flags())
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON instead of a table")
	return command
}
