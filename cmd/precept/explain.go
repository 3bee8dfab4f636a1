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
	var question client.AccessQuestion
	var subject client.Subject
	var attributes []string
	var context string
	var asJSON bool
	command := &cobra.Command{
		Use:     "explain TABLE",
		Short:   "Show which rows and columns of a table a user gets, and why",
		Example: "  precept explain lake.sales.customers --user ann --group analysts --metalake demo",
		Args:    arguments(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if subject.Attributes, err = parseAttributes(attributes); err != nil {
				return err
			}
			switch {
			case context != "" && !json.Valid([]byte(context)):
				return errors.New(`--context is not JSON; write it like '{"purpose": "billing"}'`)
			case subject.User != "":
				question.Subject = &subject
			case len(subject.Groups)+len(attributes) > 0:
				return errors.New("--group and --attribute describe the user that --user names; give that too")
			}
			server, err := remote.client()
			if err != nil {
				return err
			}
			question.Metalake, question.Table, question.Context, question.Dialect = remote.metalake, args[0], catalog.JSON(context), strings.ToUpper(question.Dialect)
			explanation, err := server.Explain(command.Context(), question)
			if err != nil {
				return err
			}
			if explanation.Real {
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
	flags.StringArrayVar(&question.Columns, "column", nil, "`column` to ask about; can be repeated (default all that are registered)")
	flags.StringVar(&context, "context", "", "`JSON` object that conditions read as context")
	flags.StringVar(&question.Dialect, "dialect", "postgresql", "the `SQL` to answer in: postgresql or trino")
	flags.BoolVar(&asJSON, "json", false, "print JSON, with the SQL of each mask")
	return command
}
