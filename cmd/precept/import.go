package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/client"
	"github.com/precept-gql/precept/internal/inventory"
)

func importCommand() *cobra.Command {
	var remote remoteFlags
	var options inventory.Options
	command := &cobra.Command{
		Use:   "import FILE",
		Short: "Register the catalogs, schemas, tables and columns of an inventory",
		Long: "Registers what an export of information_schema.columns or .tables lists, and creates the metalake if\n" +
			"need be. It adds and updates but never removes, so it is safe to run again. FILE may be - for standard input.\n\n" +
			"The headers are table_catalog, table_schema and table_name, and optionally column_name, data_type,\n" +
			"ordinal_position, comment and table_type.",
		Args: arguments(1),
		RunE: func(command *cobra.Command, args []string) error {
			server, err := remote.client()
			if err != nil {
				return err
			}
			name, file, err := openInput(command, args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			listed, err := inventory.Read(name, file, options)
			if err != nil {
				return err
			}
			warn(command, listed.Warnings)
			summary, err := inventory.Import(command.Context(), server, remote.metalake, listed, nil)
			if err != nil {
				return err
			}
			warn(command, summary.Warnings)
			_, err = fmt.Fprintf(command.OutOrStdout(), "%d objects created, %d updated and %d unchanged; metalake %q is at revision %v\n",
				summary.Created, summary.Updated, summary.Unchanged, remote.metalake, summary.Revision)
			return err
		},
	}
	remote.add(command.Flags())
	command.Flags().StringVar(&options.Catalog, "catalog", "", "`name` of the catalog, for a file that names none")
	return command
}

// openInput opens a file that the user named, or standard input for "-".
func openInput(command *cobra.Command, path string) (name string, _ io.ReadCloser, _ error) {
	if path == "-" {
		return "standard input", io.NopCloser(command.InOrStdin()), nil
	}
	file, err := os.Open(path)
	return path, file, err
}

func warn(command *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(command.ErrOrStderr(), "warning:", client.Printable(warning))
	}
}
