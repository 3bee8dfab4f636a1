package source

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/trinodb/trino-go-client/trino"

	"github.com/precept-gql/precept/internal/catalog"
)

type trinoCatalog struct {
	config  trino.Config
	options Options
}

// openTrino takes trino://USER:PASSWORD@HOST:PORT/CATALOG. It uses TLS with trino+https, and whenever there is a secret to send.
func openTrino(text string, options Options) (Source, error) {
	given, err := url.Parse(text)
	if err != nil || given.Hostname() == "" || given.RawQuery != "" {
		return nil, errBadURL
	}
	name := strings.Trim(given.Path, "/")
	if name == "" || strings.Contains(name, "/") {
		return nil, errors.New("name one catalog in the URL, as in trino://USER@HOST:8080/CATALOG")
	}
	password, _ := given.User.Password()
	password = cmp.Or(password, os.Getenv("TRINO_PASSWORD"))
	server := url.URL{Scheme: "http", Host: given.Host, User: url.User(cmp.Or(given.User.Username(), "precept"))}
	if password != "" {
		server.User = url.UserPassword(server.User.Username(), password)
	}
	if password != "" && given.Scheme == "trino+http" {
		return nil, errors.New("a password goes to Trino only over TLS; use trino+https://")
	}
	if password != "" || given.Scheme == "trino+https" {
		server.Scheme = "https"
	}
	const clientName = "precept"
	if err := trino.RegisterCustomClient(clientName, &http.Client{Timeout: answerTimeout}); err != nil {
		return nil, err
	}
	return trinoCatalog{trino.Config{ServerURI: server.String(), Source: "precept", Catalog: name, CustomClientName: clientName}, options}, nil
}

func (t trinoCatalog) connect() (*sql.DB, error) {
	connector, err := trino.NewConnector(new(t.config))
	if err != nil {
		return nil, errBadURL
	}
	return sql.OpenDB(connector), nil
}

// eachText gives visit every row of a query, whose values are text. A null is empty.
func eachText(ctx context.Context, db *sql.DB, query string, visit func(row []string)) error {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	values := make([]sql.NullString, len(names))
	into := make([]any, len(names))
	for i := range into {
		into[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = value.String
		}
		visit(row)
	}
	return rows.Err()
}

func (t trinoCatalog) Read(ctx context.Context) ([]*Catalog, error) {
	read, err := newCatalog(t.config.Catalog, t.options)
	if err != nil {
		return nil, err
	}
	db, err := t.connect()
	if err != nil {
		return nil, err
	}
	defer db.Close()

	r := &trinoRead{tables: map[[2]string]*Object{}}
	literal := "'" + strings.ReplaceAll(strings.ToLower(t.config.Catalog), "'", "''") + "'"
	steps := []struct {
		query string
		visit func([]string)
	}{
		{"SELECT schema_name FROM information_schema.schemata ORDER BY 1", r.schema},
		{"SELECT table_schema, table_name, table_type FROM information_schema.tables ORDER BY 1, 2", r.table},
		{"SELECT table_schema, table_name, view_definition FROM information_schema.views", r.view},
		{"SELECT schema_name, name, definition FROM system.metadata.materialized_views WHERE catalog_name = " + literal, r.view},
		{"SELECT schema_name, table_name, comment FROM system.metadata.table_comments WHERE catalog_name = " + literal, r.comment},
		{"SELECT table_schema, table_name, column_name, data_type, comment FROM information_schema.columns ORDER BY ordinal_position", r.column},
	}
	for _, step := range steps {
		if err := eachText(ctx, db, step.query, step.visit); err != nil {
			return nil, fmt.Errorf("reading Trino: %w", err)
		}
	}
	for _, object := range r.order {
		// Trino leaves out the columns of a table that it fails to load.
		if object.Type.HasColumns() && object.Columns == nil {
			read.warnf("Trino shows no columns of %s, so those that are registered stay", read.FullName(object.Path))
		}
		read.add(object)
	}
	return []*Catalog{read}, nil
}

type trinoRead struct {
	tables map[[2]string]*Object
	order  []*Object
}

// add takes a schema with dots for nested namespaces.
func (r *trinoRead) add(objectType catalog.ObjectType, schema string, name ...string) *Object {
	object := &Object{}
	object.Type = objectType
	object.Path = append(strings.Split(schema, "."), name...)
	if schema != "information_schema" {
		r.order = append(r.order, object)
	}
	return object
}

// at returns the table that a row is about. That is one of no account if it was made while the others were read.
func (r *trinoRead) at(row []string) *Object { return cmp.Or(r.tables[[2]string(row)], &Object{}) }

func (r *trinoRead) schema(row []string) { r.add(catalog.Schema, row[0]) }

func (r *trinoRead) table(row []string) {
	objectType := catalog.Table
	if strings.HasSuffix(row[2], "VIEW") {
		objectType = catalog.View
	}
	r.tables[[2]string(row)] = r.add(objectType, row[0], row[1])
}

func (r *trinoRead) view(row []string) {
	r.at(row).Type = catalog.View
	r.at(row).Definition = digestOf(row[2])
}

func (r *trinoRead) comment(row []string) { r.at(row).Comment = row[2] }

func (r *trinoRead) column(row []string) {
	column := &Column{Name: row[2], DataType: row[3], Comment: row[4]}
	r.at(row).Columns = appendWithFields(r.at(row).Columns, column, fieldsOfType(column.DataType))
}
