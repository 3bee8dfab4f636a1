package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/store/backup"
	"github.com/precept-gql/precept/internal/store/bolt"
	"github.com/precept-gql/precept/internal/store/location"
)

func backupCommand() *cobra.Command {
	var data dataFlags
	var remote remoteFlags
	source := locationChoice{flags: []string{"data-dir", "mongodb-uri", "url"}}
	command := &cobra.Command{
		Use:   "backup FILE",
		Short: "Write every metalake to one file",
		Long: "Write every metalake, with its history and access log, to a new file. The signing key is not in it.\n\n" +
			"Name one source: a running server (--url, with a service admin's token), MongoDB (--mongodb-uri),\n" +
			"or an embedded store that no server has open (--data-dir).",
		Example: "  precept backup monday.backup --url http://127.0.0.1:8090 --token \"$(precept token admin)\"",
		Args:    source.arguments(1),
		RunE: func(command *cobra.Command, args []string) error {
			chosen, err := source.choose(command.Flags())
			if err != nil {
				return err
			}
			for _, name := range []string{"token", "ca-file"} {
				if chosen != "url" && slices.Contains(source.typed, name) {
					return fmt.Errorf("--%s is for a running server, but the source is --%s; name the server with --url, or leave --%[1]s out",
						name, chosen)
				}
			}
			if args[0] == "-" {
				return errors.New("a backup is not written to standard output; give the name of a file")
			}
			var summary backup.Summary
			var from string
			err = backup.Save(args[0], func(file io.Writer) (err error) {
				if chosen == "url" {
					summary, from, err = backUpServer(command.Context(), &remote, file)
				} else {
					summary, from, err = backUpStore(command.Context(), data.only(chosen), file, command.ErrOrStderr())
				}
				return err
			})
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(command.OutOrStdout(), "Backed up %s to %s\n%s\n", from, args[0], summary)
			return err
		},
	}
	data.addLocationFlags(command.Flags())
	remote.addServerFlags(command.Flags())
	command.Flags().Lookup("url").DefValue = "" // a server is the source only when it is named
	return command
}

func backUpServer(ctx context.Context, remote *remoteFlags, file io.Writer) (summary backup.Summary, from string, err error) {
	server, err := remote.server()
	if err != nil {
		return backup.Summary{}, "", err
	}
	err = server.Backup(ctx, func(body io.Reader) (err error) {
		summary, err = backup.Verify(ctx, io.TeeReader(body, file))
		if err != nil {
			return fmt.Errorf("saving the answer of %s: %w", remote.url, err)
		}
		return nil
	})
	return summary, "the server at " + remote.url, err
}

func backUpStore(ctx context.Context, source location.Location, file, stderr io.Writer) (_ backup.Summary, from string, _ error) {
	opened, err := source.OpenExisting(ctx)
	switch {
	case errors.Is(err, bolt.ErrNoStore):
		return backup.Summary{}, "", fmt.Errorf("%w; name the source with --data-dir, --mongodb-uri or --url", err)
	case errors.Is(err, bolt.ErrLocked):
		return backup.Summary{}, "", fmt.Errorf(
			"%s is %w; back up through the server that runs on it, with --url and --token in place of --data-dir",
			source.File(), bolt.ErrLocked)
	case err != nil:
		return backup.Summary{}, "", err
	}
	if opened.LostLog != "" {
		fmt.Fprintf(stderr, "Warning: %s: %s\n", opened.LostLog, location.LostLogWarning)
	}
	summary, err := backup.Write(ctx, opened.Store, file, time.Now())
	return summary, opened.Name, errors.Join(err, opened.Store.Close())
}
