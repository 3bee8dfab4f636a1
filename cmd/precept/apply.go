package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/cli/apply"
	"github.com/precept-gql/precept/internal/cli/client"
	"github.com/precept-gql/precept/internal/formats/policyfiles"
	"github.com/precept-gql/precept/internal/formats/textfile"
)

func applyCommand() *cobra.Command {
	var remote remoteFlags
	var files policyfiles.Set
	var input client.ApplyInput
	var expected int64
	var encodingName string
	command := &cobra.Command{
		Use:   "apply FILE...",
		Short: "Make tags, policies and roles match some files, and show the plan",
		Long: "Joins the files into one bundle, and commits it as one revision or not at all. FILE may be - for standard input.\n" +
			"A bundle that is too large for one revision takes several, with protection before grants.\n\n" +
			"FILE is a bundle in YAML or JSON, as `precept export` writes it, or Gravitino policies, row-level-security\n" +
			"documents or an Apache Ranger export.",
		Example: "  precept apply policies/*.yaml --dry-run",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return fmt.Errorf("name at least one file, as in `%s`", command.UseLine())
			}
			encoding, err := textfile.Encoding(encodingName)
			if err != nil {
				return err
			}
			files.Encoding = encoding
			server, err := remote.client()
			if err != nil {
				return err
			}
			for _, path := range args {
				files.Read(path, command.InOrStdin())
			}
			if command.Flags().Changed("expected-revision") {
				input.ExpectedRevision = &expected
			}
			input.Metalake = remote.metalake
			return apply.Files(command.Context(), server, &files, input, command.OutOrStdout(), command.ErrOrStderr())
		},
	}
	flags := command.Flags()
	remote.add(flags)
	flags.BoolVar(&input.DryRun, "dry-run", false, "show the plan and change nothing")
	flags.BoolVar(&input.Prune, "prune", false, "also delete the tags, policies and roles that the files lack")
	addScopeFlag(flags, &input.Scope)
	flags.StringVar(&input.Reason, "reason", "", "`text` that says why, for the change record")
	flags.Int64Var(&expected, "expected-revision", 0,
		"refuse unless the metalake is still at this `revision`, as a dry run printed it")
	flags.StringVar(&files.Options.Catalog, "catalog", "", "`name` of the catalog that a Ranger export is about")
	flags.BoolVar(&files.Options.CloseUntranslatable, "close-untranslatable", false,
		"where Ranger's SQL cannot be carried over, null the column or give no rows, instead of refusing the file")
	flags.BoolVar(&files.Options.Grants, "grants", false, "make roles of Ranger's access policies")
	addEncodingFlag(flags, &encodingName)
	return command
}
