package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/cli/client"
	"github.com/precept-gql/precept/internal/cli/push"
	"github.com/precept-gql/precept/internal/cli/source"
	"github.com/precept-gql/precept/internal/formats/document"
)

type pushFlags struct {
	remote  remoteFlags
	push    push.Push
	dialect string

	dryRun, watch, check, remove, script bool
}

func pushCommand() *cobra.Command {
	var f pushFlags
	command := &cobra.Command{
		Use:   "push [postgres://USER@HOST/DATABASE]",
		Short: "Make a database enforce the policies",
		Long: "For each table S.T, it keeps a view S_governed.T in which each member of the role --readers sees what Precept allows them.\n" +
			"It names every way round those views. With --script it prints SQL for Snowflake or Databricks instead.",
		Example: "  precept push postgres://db/shop --readers analysts --watch\n  precept push --script --dialect snowflake --catalog SHOP",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			err := f.run(command, args)
			if err != nil && !errors.Is(err, errNeedsALook) {
				return errors.New(client.Printable(err.Error()))
			}
			return err
		},
	}
	flags := command.Flags()
	f.remote.add(flags)
	flags.StringVar(&f.push.Readers, "readers", "", "database `role` whose members get the views")
	flags.StringVar(&f.push.Catalog, "catalog", "", "`name` of the catalog in Precept (default the database's)")
	flags.BoolVar(&f.push.WithoutLog, "without-log", false, "open what a policy wants logged, although the database logs nothing")
	flags.DurationVar(&f.push.LockTimeout, "lock-timeout", time.Second, "how long to wait for a table or view that another transaction holds")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the SQL and change nothing")
	flags.BoolVar(&f.watch, "watch", false, "keep running, and push every change")
	flags.BoolVar(&f.check, "check", false, "change nothing, and exit with 3 if the views are out of date or there is a way round them")
	flags.BoolVar(&f.remove, "remove", false, "take away all that push made")
	flags.BoolVar(&f.script, "script", false, "print a script of native filters and masks for the stored users")
	flags.StringVar(&f.dialect, "dialect", "", "`system` that the script is for: snowflake or databricks")
	command.MarkFlagsMutuallyExclusive("watch", "check", "remove", "script")
	command.MarkFlagsMutuallyExclusive("watch", "check", "dry-run", "script")
	command.MarkFlagsRequiredTogether("script", "dialect")
	return command
}

func (f *pushFlags) run(command *cobra.Command, args []string) (err error) {
	switch {
	case f.script && (len(args) > 0 || f.push.Catalog == ""):
		return errors.New("--script takes --catalog, and no database")
	case !f.script && len(args) == 0:
		return errors.New("name the database, as in `precept push postgres://db/shop --readers analysts`")
	case !f.script && !f.remove && f.push.Readers == "":
		return errors.New("name the database role whose members get the views with --readers")
	case f.push.LockTimeout < time.Millisecond:
		return errors.New("--lock-timeout takes a time such as 5s")
	}
	if !f.remove {
		f.push.Metalake = f.remote.metalake
		f.push.Server, err = f.remote.client()
		if err != nil {
			return err
		}
	}
	if f.script {
		return f.printScript(command)
	}
	f.push.Database, err = source.ParsePostgres(args[0])
	if err != nil {
		return err
	}
	if f.watch {
		f.push.Watch(command.Context(), slog.New(slog.NewJSONHandler(document.Escaping(command.ErrOrStderr()), nil)))
		return nil
	}
	return f.pushOnce(command)
}

func (f *pushFlags) printScript(command *cobra.Command) error {
	script, err := f.push.Script(command.Context(), sql.Dialect(strings.ToUpper(f.dialect)), f.push.Catalog)
	if err != nil {
		return err
	}
	client.Warn(command.ErrOrStderr(), script.Warnings...)
	for _, line := range script.Unsecured {
		fmt.Fprintln(command.ErrOrStderr(), "Alarm:", client.Printable(line))
	}
	if err := printStatements(command.OutOrStdout(), script.Statements); err != nil {
		return err
	}
	if len(script.Unsecured) > 0 {
		return errNeedsALook
	}
	return nil
}

func (f *pushFlags) pushOnce(command *cobra.Command) error {
	mode := push.Apply
	if f.dryRun {
		mode = push.DryRun
	} else if f.check {
		mode = push.Check
	}
	run := f.push.Run
	if f.remove {
		run = f.push.Remove
	}
	outcome, err := run(command.Context(), mode)
	if err != nil {
		return err
	}
	client.Warn(command.ErrOrStderr(), outcome.Warnings...)
	for _, way := range outcome.WaysRound {
		fmt.Fprintln(command.ErrOrStderr(), "Way round:", client.Printable(way))
	}
	if f.dryRun {
		return printStatements(command.OutOrStdout(), outcome.Statements)
	}
	if _, err := fmt.Fprintln(command.OutOrStdout(), f.summary(outcome)); err != nil {
		return err
	}
	if f.check && len(outcome.Statements)+len(outcome.WaysRound) > 0 {
		return errNeedsALook
	}
	return nil
}

func (f *pushFlags) summary(outcome *push.Outcome) string {
	counts := fmt.Sprintf("views: %d, users: %d", outcome.Views, outcome.Subjects)
	switch {
	case f.remove && len(outcome.Statements) == 0:
		return "Nothing to remove"
	case f.remove:
		return "Removed all that push made"
	case len(outcome.Statements) == 0:
		return "Nothing to change; " + counts
	case f.check:
		return "The views are out of date; --dry-run shows how"
	}
	return fmt.Sprintf("Pushed; %s, views made anew: %d, views with other readers: %d", counts, outcome.Remade, outcome.Updated)
}

func printStatements(w io.Writer, statements []string) error {
	var text strings.Builder
	for _, statement := range statements {
		for line := range strings.SplitSeq(statement+";", "\n") {
			// A policy's expression may be indented with tabs, and end its lines as Windows does.
			cells := strings.Split(strings.TrimSuffix(line, "\r"), "\t")
			for i, cell := range cells {
				cells[i] = client.Printable(cell)
			}
			text.WriteString(strings.Join(cells, "\t") + "\n")
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}
