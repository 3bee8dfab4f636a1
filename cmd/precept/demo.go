package main

import (
	"encoding/json"
	"fmt"
	"net"
	"time"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/demo"
	"github.com/precept-gql/precept/internal/server"
)

const welcome = `
Precept is serving the sample metalake %[1]q at %[2]s/graphql

Ask what applies to a table:

  curl -s %[2]s/graphql -H 'Content-Type: application/json' -H 'Authorization: Bearer %[3]s' -d '%[4]s'

Or use the command line:

  export PRECEPT_URL=%[2]s PRECEPT_METALAKE=%[1]s PRECEPT_TOKEN=%[3]s
  precept policies table lake.sales.orders
  precept explain lake.sales.customers --user ann --group analysts

Browse the schema at %[2]s/playground. Ctrl-C stops the server.
`

func demoCommand() *cobra.Command {
	var flags serveFlags
	command := &cobra.Command{
		Use:   "demo",
		Short: "Serve a sample lakehouse, and print a query to paste",
		Args:  arguments(0),
		RunE: func(command *cobra.Command, _ []string) error {
			return flags.serve(command, func(s *server.Server, address net.Addr) error {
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
				_, err = fmt.Fprintf(command.OutOrStdout(), welcome, demo.Metalake, localURL(address), token, body)
				return err
			})
		},
	}
	flags.add(command.Flags())
	return command
}

// localURL returns the base URL by which this machine reaches a listener.
func localURL(address net.Addr) string {
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprintf("http://127.0.0.1:%d", tcp.Port)
	}
	return "http://" + address.String()
}
