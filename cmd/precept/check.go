package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/cli/client"
)

func checkCommand() *cobra.Command {
	var remote remoteFlags
	var kinds, tags []string
	var asJSON bool
	command := &cobra.Command{
		Use:     "check",
		Short:   "List policies and grants that do not work as meant; exits 3 if there are any",
		Example: "  precept check --tag pii",
		Args:    exactArguments(0),
		RunE: func(command *cobra.Command, _ []string) error {
			server, err := remote.client()
			if err != nil {
				return err
			}
			for i, kind := range kinds {
				kinds[i] = strings.ToUpper(strings.ReplaceAll(kind, "-", "_"))
			}
			findings, seesAll, err := server.Findings(command.Context(), remote.metalake, kinds, tags)
			if err != nil {
				return err
			}
			if !seesAll {
				client.Warn(command.ErrOrStderr(), "without VIEW_AUDIT, this lists only the findings about what you may see")
			}
			if asJSON {
				err = printJSON(command, findings)
			} else {
				err = client.WriteFindings(command.OutOrStdout(), findings)
			}
			if err == nil && len(findings) > 0 {
				return errNeedsALook
			}
			return err
		},
	}
	flags := command.Flags()
	remote.add(flags)
	flags.StringSliceVar(&kinds, "kind", nil, "list only findings of this `kind`, such as UNMASKED_TAG; can be repeated")
	flags.StringArrayVar(&tags, "tag", nil, "`tag` whose columns must be masked; can be repeated")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
