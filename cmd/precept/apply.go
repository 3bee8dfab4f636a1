package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/cli/client"
	"github.com/precept-gql/precept/internal/formats/policyfiles"
)

func applyCommand() *cobra.Command {
	var remote remoteFlags
	var files policyfiles.Set
	var input client.ApplyInput
	var expected int64
	command := &cobra.Command{
		Use:   "apply FILE...",
		Short: "Make tags, policies and roles match some files, and show the plan",
		Long: "Joins the files into one bundle, and commits it as one revision or not at all. FILE may be - for standard input.\n\n" +
			"FILE is a bundle in YAML or JSON, as `precept export` writes it, or Gravitino policies, row-level-security\n" +
			"documents or an Apache Ranger export.",
		Example: "  precept apply policies/*.yaml --dry-run",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return fmt.Errorf("name at least one file, as in `%s`", command.UseLine())
			}
			server, err := remote.client()
			if err != nil {
				return err
			}
			for _, path := range args {
				files.Read(path, command.InOrStdin())
			}
			warn(command, files.Warnings)
			if input.Prune && !files.Native && !files.Faulty() {
				return errors.New("another system's files have no roles or tags, so --prune would delete all of those; add a bundle with what is to stay")
			}
			if command.Flags().Changed("expected-revision") {
				input.ExpectedRevision = &expected
			}
			// The server is asked even about faulty files, so that one run lists all the problems.
			input.Metalake, input.Bundle, input.DryRun = remote.metalake, files.Bundle(), input.DryRun || files.Faulty()
			plan, err := server.Apply(command.Context(), input)
			switch {
			case files.Place(err) || files.Faulty():
				return refuseFiles(command, files.Problems())
			case err != nil:
				return err
			}
			return showPlan(command, plan, input)
		},
	}
	flags := command.Flags()
	remote.add(flags)
	flags.BoolVar(&input.DryRun, "dry-run", false, "show the plan and change nothing")
	flags.BoolVar(&input.Prune, "prune", false, "also delete the tags, policies and roles that the files lack")
	flags.StringVar(&input.Reason, "reason", "", "`text` that says why, for the change record")
	flags.Int64Var(&expected, "expected-revision", 0, "refuse unless the metalake is still at this `revision`, as a dry run printed it")
	flags.StringVar(&files.Options.Catalog, "catalog", "", "`name` of the catalog that a Ranger export is about")
	return command
}

func refuseFiles(command *cobra.Command, problems []string) error {
	for _, problem := range problems {
		fmt.Fprintln(command.ErrOrStderr(), client.Printable(problem))
	}
	if len(problems) == 1 {
		return errors.New("nothing was changed; correct the problem above")
	}
	return fmt.Errorf("nothing was changed; correct the %d problems above", len(problems))
}

func showPlan(command *cobra.Command, plan client.Plan, input client.ApplyInput) error {
	if err := client.WritePlan(command.OutOrStdout(), plan.Items); err != nil {
		return err
	}
	outcome := "\nApplied; metalake %q is at revision %s\n"
	if len(plan.Items) == 0 {
		outcome = "Nothing to change; metalake %q is at revision %s\n"
	} else if input.DryRun {
		outcome = "\nThis was a dry run; metalake %q is still at revision %s\n"
	}
	_, err := fmt.Fprintf(command.OutOrStdout(), outcome, input.Metalake, plan.Revision)
	return err
}
