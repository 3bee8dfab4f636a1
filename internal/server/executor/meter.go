package executor

import (
	"context"
	"reflect"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
)

// What a field and an error are taken to add to a response, beside their texts.
const (
	fieldBytes = 16
	errorBytes = 1024
)

// itemBytes is the text that takes as much memory as an item of a list does.
const itemBytes = catalog.MaxResponseBytes / catalog.MaxResponseItems

// heldByField is what gqlgen keeps of a field until the whole response is written.
const heldByField = 96

// chargeEvery spares most fields a charge.
const chargeEvery = 16 << 10

// A meter adds up one response as it is made, and stops the work once that is past a limit.
type meter struct {
	charge               func(bytes int) error
	maxBytes             int64
	cancel               context.CancelFunc
	bytes, items, weight atomic.Int64
	err                  atomic.Pointer[error]
}

// newMeter returns the meter for a response to a caller, who is nil without a token. It charges
// the response to the account in ctx, and calls cancel to end the reads that are under way.
func newMeter(ctx context.Context, caller *catalog.Caller, cancel context.CancelFunc) *meter {
	m := &meter{maxBytes: catalog.MaxResponseBytes, cancel: cancel}
	m.charge = func(bytes int) error { return memory.Charge(ctx, bytes) }
	if caller == nil {
		m.maxBytes = catalog.MaxAnonymousResponseBytes
	}
	return m
}

// Err returns the limit that was passed, if any. The response then has holes, and must not be sent.
func (m *meter) Err() error {
	if err := m.err.Load(); err != nil {
		return *err
	}
	return nil
}

// Around meters what a middleware resolves. Past a limit every field is null without an
// error, because gqlgen would look through all the errors so far for each.
func (m *meter) Around(resolve graphql.FieldMiddleware) graphql.FieldMiddleware {
	return func(ctx context.Context, next graphql.Resolver) (any, error) {
		if m.Err() != nil {
			return graphql.Null, nil //nolint:nilerr // Err reports it once, for the whole response
		}
		result, err := resolve(ctx, next)
		field := graphql.GetFieldContext(ctx).Field
		bytes := errorBytes
		items := 0
		if err == nil {
			bytes, items = resultSize(reflect.ValueOf(result))
			bytes += max(items, 1) * typenameBytes(ctx, result, field.Selections)
		} else {
			// If the request was refused memory, the whole response says so, once.
			m.stopIf(m.charge(0))
		}
		m.add(fieldBytes+len(field.Alias)+bytes, items)
		m.hold(heldByField)
		if m.Err() != nil {
			return graphql.Null, nil //nolint:nilerr // as above
		}
		return result, err
	}
}

// typenameBytes is the size of the __typename fields of one object, which gqlgen writes without a middleware.
func typenameBytes(ctx context.Context, result any, selections ast.SelectionSet) (bytes int) {
	_, written := result.(graphql.Marshaler)
	if written || len(selections) == 0 {
		return 0
	}
	for _, field := range graphql.CollectFields(graphql.GetOperationContext(ctx), selections, nil) {
		if field.Name == "__typename" {
			bytes += 2*fieldBytes + len(field.Alias)
		}
	}
	return bytes
}

// addError counts an error that a resolver adds itself, and reports whether the response has room for it.
func (m *meter) addError() bool { return m.add(errorBytes, 0) }

// add reports whether the response is still within the limits.
func (m *meter) add(bytes, items int) bool {
	if m.Err() != nil {
		return false
	}
	switch {
	case m.bytes.Add(int64(bytes)) > m.maxBytes:
		m.stop(catalog.Errorf(catalog.LimitExceeded,
			"the response would be larger than the limit of %d MiB; ask for smaller pages or fewer fields", m.maxBytes>>20))
	case items > 0 && m.items.Add(int64(items)) > catalog.MaxResponseItems:
		m.stop(catalog.Errorf(catalog.LimitExceeded,
			"the response would list more items than the limit of %d; ask for smaller pages or fewer lists",
			catalog.MaxResponseItems))
	default:
		// The text is copied once more before it is sent.
		m.hold(2 * (bytes + items*itemBytes))
	}
	return m.Err() == nil
}

// addRootFields counts fields that run at the same time. Each makes its own copy of the variables that
// it takes, before any middleware sees it. The limit on a query's cost bounds those copies.
func (m *meter) addRootFields(fields int, variables map[string]any) {
	if fields < 2 {
		return
	}
	const stackBytes, valueBytes, mostCopied = 8 << 10, 48, 64 << 20
	m.hold(fields*stackBytes + min(fields*valueSize(variables)*valueBytes, mostCopied))
}

func (m *meter) hold(bytes int) {
	total := int(m.weight.Add(int64(bytes)))
	steps := total/chargeEvery - (total-bytes)/chargeEvery
	if steps > 0 {
		m.stopIf(m.charge(steps * chargeEvery))
	}
}

func (m *meter) stopIf(err error) {
	if err != nil {
		m.stop(err)
	}
}

func (m *meter) stop(err error) {
	m.err.CompareAndSwap(nil, &err)
	m.cancel()
}

// resultSize returns the text in a field's value, or the number of objects that it lists. Their fields are metered in turn.
func resultSize(value reflect.Value) (bytes, items int) {
	value = reflect.Indirect(value)
	switch {
	case value.Kind() == reflect.String:
		return value.Len(), 0
	case value.Kind() != reflect.Slice:
		return 0, 0
	case value.Type().Elem().Kind() != reflect.String:
		return 0, value.Len()
	}
	for i := range value.Len() {
		bytes += fieldBytes + value.Index(i).Len()
	}
	return bytes, 0
}
