package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/demo"
	"github.com/precept-gql/precept/internal/server"
	"github.com/precept-gql/precept/internal/server/listen"
)

func demoCommand() *cobra.Command {
	var flags serveFlags
	command := &cobra.Command{
		Use:   "demo",
		Short: "Serve a sample lakehouse, and print a link to the console and a query to paste",
		Args:  exactArguments(0),
		RunE: func(command *cobra.Command, _ []string) error {
			return flags.serve(command, func(s *server.Server, listeners server.Listeners) error {
				admin := &catalog.Caller{Identity: catalog.Identity{Name: flags.identity.Admins[0]}, IsServiceAdmin: true}
				if err := demo.Seed(command.Context(), s.Writes, admin); err != nil {
					return fmt.Errorf("creating the sample lakehouse: %w", err)
				}
				token, err := flags.identity.Key.Sign(admin.Identity, time.Now(), defaultTTL)
				if err != nil {
					return err
				}
				welcome := demo.Welcome{URL: listen.LocalURL(listeners), User: admin.Name, Token: token}
				if !flags.server.NoConsole {
					welcome.LinkCode = s.Links.CodeFor(token)
				}
				return welcome.Write(command.OutOrStdout())
			})
		},
	}
	flags.add(command.Flags())
	return command
}
