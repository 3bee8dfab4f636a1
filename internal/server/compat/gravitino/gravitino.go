// Package gravitino answers the policy and tag routes of Apache Gravitino's REST API, as the caller and
// under Precept's rules. A policy of a type that Gravitino does not know is missing on all of them.
package gravitino

import (
	"context"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/document"
	"github.com/precept-gql/precept/internal/formats/foreign"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/query"
	"github.com/precept-gql/precept/internal/server/compat"
)

const (
	metalakePath = "/api/metalakes/{metalake}"
	policiesPath = metalakePath + "/policies"
	tagsPath     = metalakePath + "/tags"
	objectPath   = metalakePath + "/objects/{type}/{fullName}"
	catalogPath  = metalakePath + "/catalogs/{catalog}"
	schemaPath   = catalogPath + "/schemas/{schema}"
)

// methods are the handlers of one path.
type methods map[string]func(context.Context, *request) (*answer, error)

var routes = map[string]methods{
	policiesPath: {http.MethodGet: listPolicies, http.MethodPost: createPolicy},
	policiesPath + "/{policy}": {
		http.MethodGet:    getPolicy,
		http.MethodPut:    alterPolicy,
		http.MethodPatch:  enablePolicy,
		http.MethodDelete: deletePolicy,
	},
	policiesPath + "/{policy}/objects": {http.MethodGet: listObjects},
	policiesPath + "/{policy}/tags":    {http.MethodGet: listTagsOfPolicy},
	objectPath + "/policies":           {http.MethodGet: listEffective, http.MethodPost: associate},
	objectPath + "/policies/{policy}":  {http.MethodGet: getEffective},

	tagsPath:                              {http.MethodGet: listTags, http.MethodPost: createTag},
	tagsPath + "/{tag}":                   {http.MethodGet: getTag, http.MethodPut: alterTag, http.MethodDelete: deleteTag},
	tagsPath + "/{tag}/objects":           {http.MethodGet: listTagged},
	tagsPath + "/{tag}/policies":          {http.MethodGet: listPoliciesOfTag},
	tagsPath + "/{tag}/policies/{policy}": {http.MethodPut: attachToTag, http.MethodDelete: detachFromTag},
	objectPath + "/tags":                  {http.MethodGet: listEffectiveTags, http.MethodPost: associateTags},
	objectPath + "/tags/{tag}":            {http.MethodGet: getEffectiveTag},

	// A client loads these before it asks for their policies or tags.
	"/api/version":                {http.MethodGet: getVersion},
	metalakePath:                  {http.MethodGet: getMetalake},
	catalogPath:                   {http.MethodGet: getCatalog},
	schemaPath:                    {http.MethodGet: getSchema},
	schemaPath + "/tables/{name}": {http.MethodGet: getTable},
	schemaPath + "/topics/{name}": {http.MethodGet: getTopic},
	schemaPath + "/models/{name}": {http.MethodGet: getModel},
}

var knownTypes = foreign.GravitinoTypes()

// Protocol returns the routes, which take up all of /api/.
func Protocol() compat.Protocol {
	handlers := map[string]compat.Handler{"/api/": unknownRoute}
	for path, byMethod := range routes {
		handlers[path] = byMethod.serve
	}
	return compat.Protocol{Routes: handlers, Refuse: refuse}
}

func unknownRoute(_ context.Context, call *compat.Call) (any, error) {
	return nil, noRoute.errorf("there is no route %.300q; of Gravitino's API only policies and tags are served, and the rest is at /graphql",
		call.Request.URL.Path)
}

func (m methods) serve(ctx context.Context, call *compat.Call) (any, error) {
	handle := m[call.Request.Method]
	if handle == nil {
		return nil, noMethod.errorf("this route does not take %.20q; use one of %s",
			call.Request.Method, strings.Join(slices.Sorted(maps.Keys(m)), ", "))
	}
	// Version 2 differs only in that a tag can be assigned with a value.
	assignsTags := call.Request.Method == http.MethodPost && strings.HasSuffix(call.Request.Pattern, "{fullName}/tags")
	if !accepts(call.Request.Header, "1") && (!assignsTags || !accepts(call.Request.Header, "2")) {
		return nil, noVersion.errorf("only version 1 is served; send `Accept: application/vnd.gravitino.v1+json`")
	}
	r := &request{
		Call:     call,
		session:  call.Reads.Open(call.Caller),
		metalake: call.Request.PathValue("metalake"),
		name:     call.Request.PathValue("policy"),
	}
	defer r.session.Close()
	return handle(ctx, r)
}

var versioned = regexp.MustCompile(`(?i)application/vnd\.gravitino\.v(\d+)\+json`)

func accepts(header http.Header, version string) bool {
	asked := versioned.FindAllStringSubmatch(strings.Join(header.Values("Accept"), ","), -1)
	return len(asked) == 0 || slices.ContainsFunc(asked, func(match []string) bool { return match[1] == version })
}

// A request is a call to one of the routes.
type request struct {
	*compat.Call
	metalake, name string // name is the policy's, if the path has one

	// session pins its revision at its first read, so a handler that writes reads nothing before.
	session *query.Session
}

// change returns the part of a mutation's input that keeps it to the known types. govern checks
// that under its lock, so no other policy can take a name between the check and the write.
func (r *request) change() govern.Request {
	return govern.Request{Metalake: r.metalake, PolicyTypes: knownTypes}
}

func (r *request) wantsDetails() bool {
	return strings.EqualFold(r.Request.URL.Query().Get("details"), "true")
}

// decode reads a body of one JSON value.
func decode[T any](body []byte, read func(*document.Value) (T, []document.Remark)) (value T, err error) {
	values, problems := document.ParseJSON(body)
	if len(problems) == 0 {
		if len(values) != 1 {
			return value, catalog.Errorf(catalog.BadInput, "the body holds %d JSON values; send one object", len(values))
		}
		value, problems = read(values[0])
	}
	if len(problems) > 0 {
		return value, catalog.Errorf(catalog.BadInput, "line %d of the body: %s", problems[0].Line, problems[0].Message)
	}
	return value, nil
}

// everyPage returns the whole of a list, as Gravitino has no pages.
func everyPage[T any](page func(first int, after *string) (*query.Page[T], error)) ([]T, error) {
	var all []T
	for after := (*string)(nil); ; {
		next, err := page(catalog.MaxPageSize, after)
		if err != nil {
			return nil, err
		}
		all = append(all, next.Nodes...)
		info := next.PageInfo()
		if !info.HasNextPage {
			return all, nil
		}
		after = info.EndCursor
	}
}

func everyObject(read func(first int, after *string) (*query.MetadataObjectConnection, error)) ([]*query.Object, error) {
	return everyPage(func(first int, after *string) (*query.Page[*query.Object], error) {
		page, err := read(first, after)
		if page == nil {
			return nil, err
		}
		return page.Page, err
	})
}
