package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/client"
)

func offboardCommand() *cobra.Command {
	var remote remoteFlags
	var input client.OffboardInput
	var heir string
	command := &cobra.Command{
		Use:     "offboard USER --to OWNER",
		Short:   "Give away all that a user owns, and end their memberships",
		Example: "  precept offboard ann --to group:stewards --dry-run",
		Args:    exactArguments(1),
		RunE: func(command *cobra.Command, args []string) error {
			kind, name, _ := strings.Cut(heir, ":")
			input.NewOwner = catalog.Principal{Type: catalog.PrincipalType(strings.ToUpper(kind)), Name: name}
			if name == "" || input.NewOwner.Type != catalog.UserPrincipal && input.NewOwner.Type != catalog.GroupPrincipal {
				return errors.New("say who gets what they own, with --to user:NAME or --to group:NAME")
			}
			server, err := remote.client()
			if err != nil {
				return err
			}
			input.Metalake = remote.metalake
			input.Name = args[0]
			plan, err := server.Offboard(command.Context(), input)
			if err != nil {
				return fmt.Errorf("off-boarding %q: %w", input.Name, err)
			}
			return plan.Show(command.OutOrStdout(), command.ErrOrStderr(), input.Metalake, input.DryRun)
		},
	}
	flags := command.Flags()
	remote.add(flags)
	flags.StringVar(&heir, "to", "", "the new `owner`, as user:NAME or group:NAME")
	flags.BoolVar(&input.DryRun, "dry-run", false, "show the plan and change nothing")
	flags.StringVar(&input.Reason, "reason", "", "`text` that says why, for the change record")
	return command
}
