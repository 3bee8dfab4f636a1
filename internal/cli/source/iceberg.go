package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/precept-gql/precept/internal/catalog"
)

// loadsAtOnce is how many tables are asked for at the same time.
const loadsAtOnce = 8

type icebergCatalog struct {
	base, warehouse string
	options         Options
}

// openIceberg takes iceberg+https://HOST/PATH?warehouse=NAME, where the path leads up to /v1.
func openIceberg(text string, options Options) (Source, error) {
	given, err := url.Parse(text[len("iceberg+"):])
	if err != nil || given.Hostname() == "" {
		return nil, errBadURL
	}
	query := given.Query()
	warehouse := query.Get("warehouse")
	query.Del("warehouse")
	if given.User != nil || len(query) > 0 {
		return nil, errors.New("a REST catalog's URL takes only ?warehouse=NAME; sign in with --iceberg-token or --iceberg-credential")
	}
	given.RawQuery = ""
	base := strings.TrimSuffix(strings.TrimSuffix(given.String(), "/"), "/v1")
	return icebergCatalog{base, warehouse, options}, nil
}

func (i icebergCatalog) Read(ctx context.Context) ([]*Catalog, error) {
	name := i.warehouse
	if strings.Contains(name, "/") {
		name = "" // it is a location
	}
	read, err := newCatalog(name, i.options)
	if err != nil {
		return nil, err
	}
	r := &icebergRead{icebergClient: newIcebergClient(ctx, i.base, i.options.Iceberg), catalog: read}
	if err := r.run(ctx, i.warehouse); err != nil {
		return nil, fmt.Errorf("reading the REST catalog: %w", err)
	}
	return []*Catalog{read}, nil
}

type icebergRead struct {
	*icebergClient
	catalog   *Catalog
	separator string   // of a namespace's levels
	endpoints []string // that the catalog has, if it says so
	found     []*Object
}

func (r *icebergRead) run(ctx context.Context, warehouse string) error {
	if err := r.configure(ctx, warehouse); err != nil {
		return err
	}
	if err := r.walk(ctx, nil); err != nil {
		return err
	}
	loads, ctx := errgroup.WithContext(ctx)
	loads.SetLimit(loadsAtOnce)
	for _, object := range r.found {
		if object.Type.HasColumns() {
			loads.Go(func() error { return r.load(ctx, object) })
		}
	}
	if err := loads.Wait(); err != nil {
		return err
	}
	for _, object := range r.found {
		r.catalog.add(object)
	}
	return nil
}

func (r *icebergRead) configure(ctx context.Context, warehouse string) error {
	var config struct {
		Defaults, Overrides map[string]string
		Endpoints           []string
	}
	query := url.Values{}
	if warehouse != "" {
		query.Set("warehouse", warehouse)
	}
	if err := r.get(ctx, "/config", query, &config); err != nil {
		return err
	}
	setting := func(name string) string { return cmp.Or(config.Overrides[name], config.Defaults[name]) }
	if setting("prefix") != "" {
		r.base += "/" + setting("prefix")
	}
	r.endpoints = config.Endpoints
	var err error
	r.separator, err = url.PathUnescape(cmp.Or(setting("namespace-separator"), "%1F"))
	return err
}

// escape suits servers that decode a path as a form, in which a plus is a space.
func escape(name string) string { return strings.ReplaceAll(url.QueryEscape(name), "+", "%20") }

func (r *icebergRead) pathOf(namespace []string) string {
	return "/namespaces/" + escape(strings.Join(namespace, r.separator))
}

// walk finds what lies below a namespace. nil stands for the catalog.
func (r *icebergRead) walk(ctx context.Context, parent []string) error {
	query := url.Values{}
	if parent != nil {
		query.Set("parent", strings.Join(parent, r.separator))
	}
	below, err := r.list(ctx, "/namespaces", query)
	if err != nil {
		return err
	}
	for _, namespace := range below.Namespaces {
		// A catalog without nested namespaces may ignore the parent, and list the top again.
		if len(namespace) != len(parent)+1 || len(namespace) > catalog.MaxSchemaLevels {
			continue
		}
		if err := r.listNamespace(ctx, namespace); err != nil {
			return err
		}
		if err := r.walk(ctx, namespace); err != nil {
			return err
		}
	}
	return nil
}

func (r *icebergRead) listNamespace(ctx context.Context, namespace []string) error {
	if !r.catalog.Covers(namespace) {
		return nil
	}
	r.note(catalog.Schema, namespace)
	for _, objectType := range []catalog.ObjectType{catalog.Table, catalog.View} {
		saysItHasViews := slices.Contains(r.endpoints, "GET /v1/{prefix}/namespaces/{namespace}/views")
		mayLack := objectType == catalog.View && !saysItHasViews
		if mayLack && r.endpoints != nil {
			continue
		}
		listed, err := r.list(ctx, r.pathOf(namespace)+"/"+objectType.Noun()+"s", url.Values{})
		if mayLack && hasStatus(err, http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented) {
			continue
		}
		if err != nil {
			return err
		}
		for _, identifier := range listed.Identifiers {
			r.note(objectType, append(slices.Clip(namespace), identifier.Name))
		}
	}
	return nil
}

func (r *icebergRead) note(objectType catalog.ObjectType, path []string) {
	object := &Object{}
	object.Type = objectType
	object.Path = path
	r.found = append(r.found, object)
}

// load fails for a table that has gone since it was listed, as it may have been renamed to where the walk had been.
func (r *icebergRead) load(ctx context.Context, object *Object) error {
	last := len(object.Path) - 1
	path := r.pathOf(object.Path[:last]) + "/" + object.Type.Noun() + "s/" + escape(object.Path[last])
	var loaded struct{ Metadata icebergMetadata }
	if err := r.get(ctx, path, url.Values{"snapshots": {"refs"}}, &loaded); err != nil {
		return err
	}
	if err := loaded.Metadata.describe(object); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
