package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/precept-gql/precept/internal/cli/client"
	"github.com/precept-gql/precept/internal/cli/importer"
	"github.com/precept-gql/precept/internal/formats/inventory"
	"github.com/precept-gql/precept/internal/formats/textfile"
)

func importCommand() *cobra.Command {
	var remote remoteFlags
	var options inventory.Options
	var encodingName string
	command := &cobra.Command{
		Use:   "import FILE",
		Short: "Register the catalogs, schemas, tables and columns of an inventory",
		Long: "Registers what an export of information_schema.columns or .tables lists, and creates the metalake if\n" +
			"need be. It adds and updates but never removes, so it is safe to run again. FILE may be - for standard input.\n\n" +
			"FILE is CSV (comma, semicolon, tab or bar), psql's aligned output, a JSON array or JSON Lines, in gzip or not.\n" +
			"The headers are table_catalog, table_schema and table_name, and optionally column_name, data_type,\n" +
			"ordinal_position, comment, table_comment and table_type.",
		Args: exactArguments(1),
		RunE: func(command *cobra.Command, args []string) error {
			encoding, err := textfile.Encoding(encodingName)
			if err != nil {
				return err
			}
			server, err := remote.client()
			if err != nil {
				return err
			}
			file, err := textfile.Open(args[0], command.InOrStdin(), inventory.MaxBytes, encoding)
			if err != nil {
				return err
			}
			defer file.Close()
			listed, err := inventory.Read(file, options)
			if err != nil {
				client.Warn(command.ErrOrStderr(), file.Warnings()...) // a wrong encoding may be the cause
				return err
			}
			client.Warn(command.ErrOrStderr(), listed.AllWarnings()...)
			bar := client.ProgressBar{To: command.ErrOrStderr(), Doing: "Importing"}
			summary, err := importer.Import(command.Context(), server, remote.metalake, listed, bar.Show)
			bar.Clear()
			client.Warn(command.ErrOrStderr(), summary.Warnings...)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(command.OutOrStdout(), "%d objects created, %d updated and %d unchanged; metalake %q is at revision %v\n",
				summary.Created, summary.Updated, summary.Unchanged, remote.metalake, summary.Revision)
			return err
		},
	}
	remote.add(command.Flags())
	command.Flags().StringVar(&options.Catalog, "catalog", "", "`name` of the catalog, for a file that names none")
	addEncodingFlag(command.Flags(), &encodingName)
	return command
}
