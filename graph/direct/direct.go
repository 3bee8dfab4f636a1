// Package direct is what the generated direct writers run on.
//
// gqlgen spends a context, several closures and often a goroutine on each field, which is most of the time that a page
// takes. A direct writer calls the same bindings under the same rules, and appends the JSON to one buffer. It reports
// no error: at a refusal, a failure or a null where none may be, it gives up. gqlgen then completes that one
// value, puts the error in its place, and offers each value below it to the writers again.
//
// So a field that is not a root field may be resolved more than once, and must have no effect.
package direct

import (
	"bytes"
	"context"
	"io"
	"strconv"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// A Host is the executor of one operation, whose rules and limits the writers keep.
type Host interface {
	// Admit returns the check that a value must pass before these fields of it are read, or nil if gqlgen must resolve them.
	Admit(typename string, fields []graphql.CollectedField) func(value any) bool

	// Count adds to the size of the response, or takes from it, and reports whether that is within the limits.
	Count(bytes int) bool

	// CountTrips returns a context in which the trips to the database are counted.
	CountTrips(ctx context.Context) (context.Context, *atomic.Int64)

	// Typename returns the name under which a type is served.
	Typename(plain string) string
}

// countEvery is how much is written between two calls of [Host.Count], as other goroutines share that count.
const countEvery = 16 << 10

// An Output is the JSON of one value while it is written. Its methods report false when the writer must give up.
type Output struct {
	Context context.Context // for the bindings

	host    Host
	trips   *atomic.Int64
	text    bytes.Buffer
	counted int
}

// Write returns what a writer makes of a selection, or nil if it gave up.
func Write(ctx context.Context, host Host, selected ast.SelectionSet, write func(*Output, *Selection) bool) (written graphql.Marshaler) {
	out := &Output{host: host}
	out.Context, out.trips = host.CountTrips(ctx)
	out.text.Grow(512)
	defer func() {
		// gqlgen meets a panic again, and reports it at its field.
		if recover() != nil || written == nil {
			written = nil
			host.Count(-out.counted)
		}
	}()
	if !write(out, &Selection{set: selected}) || !out.count() {
		return nil
	}
	return out
}

// MarshalGQL implements graphql.Marshaler.
func (o *Output) MarshalGQL(w io.Writer) { _, _ = w.Write(o.text.Bytes()) }

// Fits reports whether the response has room for what has been written, and is still wanted.
func (o *Output) Fits() bool { return o.text.Len()-o.counted < countEvery || o.count() }

func (o *Output) count() bool {
	more := o.text.Len() - o.counted
	o.counted += more
	return o.host.Count(more) && o.Context.Err() == nil
}

// Null writes null.
func (o *Output) Null() bool {
	o.text.WriteString("null")
	return true
}

// Text writes a string.
func (o *Output) Text(value string) bool {
	for i := range len(value) {
		c := value[i]
		if c < ' ' || c == '"' || c == '\\' {
			return o.Leaf(graphql.MarshalString(value), true)
		}
	}
	o.text.WriteByte('"')
	o.text.WriteString(value)
	o.text.WriteByte('"')
	return true
}

// Boolean writes true or false.
func (o *Output) Boolean(value bool) bool {
	o.text.WriteString(strconv.FormatBool(value))
	return true
}

// Int writes a whole number.
func (o *Output) Int(value int) bool {
	o.text.Write(strconv.AppendInt(o.text.AvailableBuffer(), int64(value), 10))
	return true
}

// Leaf writes any other scalar.
func (o *Output) Leaf(value graphql.Marshaler, nonNull bool) bool {
	value.MarshalGQL(&o.text)
	return !nonNull || value != graphql.Null
}

// A List is one that is being written.
type List struct {
	out     *Output
	started bool
	trips   int64 // to the database, when the last item began
	waited  int   // items that made one
}

// OpenList starts a list.
func (o *Output) OpenList() List {
	o.text.WriteByte('[')
	return List{out: o, trips: o.trips.Load()}
}

// Next starts an item. The first item often loads what all need. Once a second one has gone to the database
// too, it gives up: gqlgen completes the items side by side, so that their reads share a command.
func (l *List) Next() bool {
	if l.started {
		l.out.text.WriteByte(',')
	}
	l.started = true
	trips := l.out.trips.Load()
	if trips != l.trips {
		l.trips = trips
		l.waited++
	}
	return l.waited < 2 && l.out.Fits()
}

// Close ends the list.
func (l *List) Close() bool {
	l.out.text.WriteByte(']')
	return true
}
