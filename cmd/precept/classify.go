package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/cli/classify"
	"github.com/precept-gql/precept/internal/cli/client"
	"github.com/precept-gql/precept/internal/cli/source"
	"github.com/precept-gql/precept/internal/formats/textfile"
)

func classifyCommand() *cobra.Command {
	var remote remoteFlags
	var from sourceFlags
	var rulesFile, tagName string
	command := &cobra.Command{
		Use:   "classify [SOURCE]",
		Short: "Propose a tag for the columns that hold personal data",
		Long: "Goes by the names and types of the registered columns. Given a SOURCE, which is postgres://… or trino://…, it also\n" +
			"tests a sample of values, and prints none of them. It changes nothing: it prints a bundle, for you to review and apply.",
		Example: "  precept classify postgres://db/shop > pii.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			search := classify.Search{Metalake: remote.metalake, Catalog: from.options.Catalog, Schemas: from.options.Schemas, Timeout: from.timeout}
			if len(args) == 1 {
				search.Source, err = openSampler(command, &from, args[0])
				if err != nil {
					return err
				}
			}
			if rulesFile != "" {
				search.Rules, err = readRules(command, rulesFile, from.encodingName)
				if err != nil {
					return err
				}
			}
			search.Server, err = remote.client()
			if err != nil {
				return err
			}
			return propose(command, &search, tagName)
		},
	}
	flags := command.Flags()
	remote.add(flags)
	from.add(flags)
	flags.StringVar(&rulesFile, "rules", "", "`file` of your own patterns, which come before those that are built in")
	flags.StringVar(&tagName, "tag", "pii", "`name` of the tag to propose")
	return command
}

func openSampler(command *cobra.Command, from *sourceFlags, name string) (source.Sampler, error) {
	opened, err := from.open(command, name)
	if err != nil {
		return nil, err
	}
	sampler, canSample := opened.(source.Sampler)
	if !canSample {
		return nil, errors.New("only PostgreSQL and Trino have values to sample; sync this source, and run `precept classify` without it")
	}
	return sampler, nil
}

func readRules(command *cobra.Command, path, encodingName string) ([]classify.Rule, error) {
	encoding, err := textfile.Encoding(encodingName)
	if err != nil {
		return nil, err
	}
	return classify.ReadRules(path, command.InOrStdin(), encoding)
}

func propose(command *cobra.Command, search *classify.Search, tagName string) error {
	tag, err := classify.StoredTag(command.Context(), search.Server, search.Metalake, tagName)
	if err != nil {
		return err
	}
	proposals, warnings, err := search.Run(command.Context())
	if err != nil {
		return errors.New(client.Printable(err.Error()))
	}
	client.Warn(command.ErrOrStderr(), warnings...)
	added, err := classify.WriteBundle(command.OutOrStdout(), tag, proposals)
	if err != nil {
		return err
	}
	fmt.Fprintf(command.ErrOrStderr(), "Columns proposed for the tag %q: %d. Nothing was changed.\n", tag.Name, added)
	return nil
}
