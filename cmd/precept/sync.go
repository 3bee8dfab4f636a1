package main

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/cli/client"
	"github.com/precept-gql/precept/internal/cli/follow"
	"github.com/precept-gql/precept/internal/formats/document"
)

func syncCommand() *cobra.Command {
	var remote remoteFlags
	var from sourceFlags
	var sync follow.Sync
	var renames []string
	var every time.Duration
	command := &cobra.Command{
		Use:   "sync SOURCE",
		Short: "Make the registry follow a database",
		Long: "Registers, renames and drops what has changed at the source, and creates the metalake if need be.\n" +
			"It exits with 3 if a change there may have lifted protection, and says where.\n\n" +
			"SOURCE is postgres://USER@HOST/DATABASE, trino://USER@HOST:PORT/CATALOG, iceberg+https://HOST/PATH?warehouse=NAME,\n" +
			"the target folder of a dbt project, or an inventory file as for `precept import`.",
		Example: "  precept sync postgres://db/shop --tag-new unreviewed --every 1m",
		Args:    exactArguments(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if command.Flags().Changed("every") && (every <= 0 || sync.DryRun || args[0] == "-") {
				return errors.New("--every takes a time such as 1m, and goes with neither --dry-run nor standard input")
			}
			for _, text := range renames {
				rename, err := follow.ParseRename(text)
				if err != nil {
					return err
				}
				sync.Renames = append(sync.Renames, rename)
			}
			sync.Source, err = from.open(command, args[0])
			if err != nil {
				return err
			}
			sync.Server, err = remote.client()
			if err != nil {
				return err
			}
			sync.Metalake = remote.metalake
			sync.Timeout = from.timeout
			sync.Plan = command.OutOrStdout()
			sync.Progress = &client.ProgressBar{To: command.ErrOrStderr(), Doing: "Syncing"}
			if every == 0 {
				return syncOnce(command, &sync)
			}
			sync.Every(command.Context(), every, slog.New(slog.NewJSONHandler(document.Escaping(command.ErrOrStderr()), nil)))
			return nil
		},
	}
	flags := command.Flags()
	remote.add(flags)
	from.add(flags)
	from.addIceberg(flags)
	flags.BoolVar(&sync.DryRun, "dry-run", false, "show the plan and change nothing")
	flags.DurationVar(&every, "every", 0, "keep running, and sync again after this `duration`")
	flags.StringVar(&sync.TagNew, "tag-new", "", "`tag` to give to new tables, views and columns, except in a catalog's first sync")
	flags.StringArrayVar(&renames, "rename", nil, "`OLD=NEW`, two full names, for a rename that the source cannot show; can be repeated")
	flags.BoolVar(&sync.Prune, "prune", false, "drop what is gone even if it carries a policy, a tag or a grant")
	return command
}

func syncOnce(command *cobra.Command, sync *follow.Sync) error {
	outcome, err := sync.Run(command.Context())
	client.Warn(command.ErrOrStderr(), outcome.Warnings...)
	for _, alarm := range outcome.Alarms {
		fmt.Fprintln(command.ErrOrStderr(), "Alarm:", client.Printable(alarm))
	}
	if err != nil {
		return errors.New(client.Printable(err.Error()))
	}
	summary := "\nSynced; metalake %q is at revision %s\n"
	if outcome.Changes == 0 {
		summary = "Nothing to change; metalake %q is at revision %s\n"
	} else if sync.DryRun {
		summary = "\nThis was a dry run; metalake %q is still at revision %s\n"
	}
	if _, err := fmt.Fprintf(command.OutOrStdout(), summary, sync.Metalake, outcome.Revision); err != nil {
		return err
	}
	if len(outcome.Alarms) > 0 {
		return errNeedsALook
	}
	return nil
}
