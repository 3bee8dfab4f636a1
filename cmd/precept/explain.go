package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/client"
)

func explainCommand() *cobra.Command {
	var remote remoteFlags
	var request client.AccessRequest
	var subject client.Subject
	var attributes []string
	var context string
	var asJSON bool
	command := &cobra.Command{
		Use:     "explain TABLE",
		Short:   "Show which rows and columns of a table a user gets, and why",
		Example: "  precept explain lake.sales.customers --user ann --group analysts --metalake demo",
		Args:    exactArguments(1),
		RunE: func(command *cobra.Command, args []string) error {
			asserted, err := parseAttributes(attributes)
			if err != nil {
				return err
			}
			subject.Attributes = asserted
			switch {
			case context != "" && !json.Valid([]byte(context)):
				return errors.New(`--context is not JSON; write it like '{"purpose": "billing"}'`)
			case subject.User != "":
				request.Subject = &subject
			case len(subject.Groups)+len(attributes) > 0:
				return errors.New("--group and --attribute describe the user that --user names; give that too")
			}
			server, err := remote.client()
			if err != nil {
				return err
			}
			request.Metalake = remote.metalake
			request.Table = args[0]
			request.Context = catalog.JSON(context)
			request.Dialect = strings.ToUpper(request.Dialect)
			explanation, err := server.Explain(command.Context(), request)
			if err != nil {
				return err
			}
			if explanation.RealAccess {
				client.Warn(command.ErrOrStderr(),
					"without VIEW_AUDIT this counted as a real access, so policies may have logged it or raised an alert")
			}
			if asJSON {
				return printJSON(command, explanation)
			}
			return explanation.Write(command.OutOrStdout(), cmp.Or(subject.User, "you"))
		},
	}
	flags := command.Flags()
	remote.add(flags)
	flags.StringVar(&subject.User, "user", "", "`name` of the user (default yourself)")
	flags.StringArrayVar(&subject.Groups, "group", nil, "`group` that the user's token would bring; can be repeated")
	flags.StringArrayVar(&attributes, "attribute", nil, "attribute that the user's token would bring, as `KEY=VALUE`; can be repeated")
	flags.StringArrayVar(&request.Columns, "column", nil, "`column` to ask about; can be repeated (default all that are registered)")
	flags.StringVar(&context, "context", "", "`JSON` object that conditions read as context")
	flags.StringVar(&request.Dialect, "dialect", "postgresql", "the `SQL` to answer in: postgresql, trino, snowflake or databricks")
	addAtFlag(flags, &request.AsOf)
	flags.BoolVar(&asJSON, "json", false, "print JSON, with the SQL of each mask")
	return command
}
