package executor

import (
	"bytes"
	"context"
	"strconv"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/precept-gql/precept/resolvers"
)

// A writer appends the JSON of a value. It is not ok if a rule refuses or a read fails.
type writer[T any] func(out *bytes.Buffer, value T) (ok bool)

// A planner turns selections into writers. A nil writer says that something in a selection is beyond it.
type planner struct {
	ctx       context.Context
	operation *graphql.OperationContext
	guard     *resolvers.Guard
	meter     *meter
	planned   int // fields so far
	metered   int // bytes so far
}

// meterStep is how much is written between two looks at the meter, which other goroutines share.
const meterStep = 16 << 10

// fits reports whether the response has room for what has been written.
func (p *planner) fits(out *bytes.Buffer) bool {
	written := out.Len() - p.metered
	if written < meterStep {
		return true
	}
	p.metered += written
	return p.meter.add(written, 0)
}

// maxPlanned keeps fragments that multiply from costing anything before there is data for them.
const maxPlanned = 256

// plan returns the writer for a selection on a type, which checks the rule of every field in it.
func plan[T any](
	p *planner, typename string, selections ast.SelectionSet, planField func(graphql.CollectedField) writer[*T],
) writer[*T] {
	var keys []string
	var writers []writer[*T]
	rules := p.guard.Selection(typename)
	for _, selected := range graphql.CollectFields(p.operation, selections, []string{typename, "_Entity"}) {
		p.planned++
		if p.planned > maxPlanned {
			return nil
		}
		write := text(func(*T) string { return typename })
		if selected.Name != "__typename" {
			write = planField(selected)
			if write == nil || !rules.Add(selected.Name) {
				return nil
			}
		}
		keys = append(keys, `"`+selected.Alias+`":`)
		writers = append(writers, write)
	}
	return func(out *bytes.Buffer, value *T) bool {
		if value == nil {
			out.WriteString("null")
			return true
		}
		if rules.Check(value) != nil {
			return false
		}
		out.WriteByte('{')
		for i, write := range writers {
			if i > 0 {
				out.WriteByte(',')
			}
			out.WriteString(keys[i])
			if !write(out, value) {
				return false
			}
		}
		out.WriteByte('}')
		return p.fits(out)
	}
}

// listOf writes a list, or null for a nil one. Package query gives nil only where the schema allows null.
func listOf[T any](write writer[T]) writer[[]T] {
	if write == nil {
		return nil
	}
	return func(out *bytes.Buffer, items []T) bool {
		if items == nil {
			out.WriteString("null")
			return true
		}
		out.WriteByte('[')
		for i, item := range items {
			if i > 0 {
				out.WriteByte(',')
			}
			if !write(out, item) {
				return false
			}
		}
		out.WriteByte(']')
		return true
	}
}

// member writes what get takes from a value.
func member[T, U any](get func(T) U, write writer[U]) writer[T] {
	if write == nil {
		return nil
	}
	return func(out *bytes.Buffer, value T) bool { return write(out, get(value)) }
}

// loaded is member for what may have to be read.
func loaded[T, U any](get func(T) (U, error), write writer[U]) writer[T] {
	if write == nil {
		return nil
	}
	return func(out *bytes.Buffer, value T) bool {
		got, err := get(value)
		return err == nil && write(out, got)
	}
}

func optional[T any](write writer[T]) writer[*T] {
	return func(out *bytes.Buffer, value *T) bool {
		if value == nil {
			out.WriteString("null")
			return true
		}
		return write(out, *value)
	}
}

func text[T any, S ~string](get func(T) S) writer[T] {
	return func(out *bytes.Buffer, value T) bool { return writeText(out, string(get(value))) }
}

func writeText(out *bytes.Buffer, value string) bool {
	for i := range len(value) {
		c := value[i]
		if c < ' ' || c == '"' || c == '\\' {
			graphql.MarshalString(value).MarshalGQL(out)
			return true
		}
	}
	out.WriteByte('"')
	out.WriteString(value)
	out.WriteByte('"')
	return true
}

func writeBool(out *bytes.Buffer, value bool) bool {
	out.WriteString(strconv.FormatBool(value))
	return true
}

func writeInt(out *bytes.Buffer, value int) bool {
	out.Write(strconv.AppendInt(out.AvailableBuffer(), int64(value), 10))
	return true
}
