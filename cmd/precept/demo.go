package main

import (
	"encoding/json"
	"fmt"
	"net"
	"time"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/demo"
	"github.com/precept-gql/precept/internal/server"
)

const welcome = `
Precept is serving the sample metalake %[1]q at %[2]s/graphql
%[6]s
Ask what applies to a table:

  curl -s %[2]s/graphql -H 'Content-Type: application/json' -H 'Authorization: Bearer %[3]s' -d '%[4]s'

Or use the command line:

  export PRECEPT_URL=%[2]s PRECEPT_METALAKE=%[1]s PRECEPT_TOKEN=%[3]s
  precept policies table lake.sales.orders
  precept explain lake.sales.customers --user ann --group analysts
%[5]s
Browse the schema at %[2]s/playground. Ctrl-C stops the server.
`

const signInLink = `
Open the console, signed in as %s:

  %s/#token=%s
`

const trustNote = `
Use a host name that the certificate has. If its authority is your own, give curl --cacert FILE and precept --ca-file FILE.
`

func demoCommand() *cobra.Command {
	var flags serveFlags
	command := &cobra.Command{
		Use:   "demo",
		Short: "Serve a sample lakehouse, and print a link to the console and a query to paste",
		Args:  arguments(0),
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
				body, err := json.Marshal(map[string]string{"query": demo.Query})
				if err != nil {
					return err
				}
				note := ""
				if listeners.TLS != nil {
					note = trustNote
				}
				link := ""
				if !flags.server.NoConsole {
					link = fmt.Sprintf(signInLink, admin.Name, localURL(listeners), token)
				}
				_, err = fmt.Fprintf(command.OutOrStdout(), welcome, demo.Metalake, localURL(listeners), token, body, note, link)
				return err
			})
		},
	}
	flags.add(command.Flags())
	return command
}

// localURL returns the base URL by which this machine reaches the server.
func localURL(listeners server.Listeners) string {
	scheme, address := "http", listeners.Main.Addr()
	if listeners.TLS != nil {
		scheme = "https"
	}
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprintf("%s://127.0.0.1:%d", scheme, tcp.Port)
	}
	return scheme + "://" + address.String()
}
