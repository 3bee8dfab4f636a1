package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/catalog"
)

const defaultTTL = 12 * time.Hour

func tokenCommand() *cobra.Command {
	var data dataFlags
	var groups, attributes []string
	var ttl time.Duration
	command := &cobra.Command{
		Use:   "token USER",
		Short: "Print a bearer token, signed with the server's key",
		Args:  exactArguments(1),
		RunE: func(command *cobra.Command, args []string) error {
			asserted, err := parseAttributes(attributes)
			if err != nil {
				return err
			}
			key, err := data.key()
			if err != nil {
				return err
			}
			token, err := key.Sign(catalog.Identity{Name: args[0], Groups: groups, Attributes: asserted}, time.Now(), ttl)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(command.OutOrStdout(), token)
			return err
		},
	}
	flags := command.Flags()
	data.addKeyFlags(flags)
	flags.StringArrayVar(&groups, "group", nil, "`group` that the user is in; can be repeated")
	flags.StringArrayVar(&attributes, "attribute", nil, "attribute of the user, as `KEY=VALUE`; repeat a key for several values")
	flags.DurationVar(&ttl, "ttl", defaultTTL, "how long the token holds")
	return command
}

func parseAttributes(pairs []string) (catalog.Attributes, error) {
	attributes := catalog.Attributes{}
	for _, pair := range pairs {
		key, value, found := strings.Cut(pair, "=")
		if !found || key == "" {
			return nil, fmt.Errorf("--attribute %q must have the form KEY=VALUE", pair)
		}
		attributes[key] = append(attributes[key], value)
	}
	return attributes, nil
}
