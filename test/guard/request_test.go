package guard

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

// separator joins a type and a field into an alias, so that an answer tells which fields it holds.
const separator = "__"

// A request selects one root field and all that can be reached from it.
type request struct {
	field     string // such as Query.policy
	document  string
	variables harness.M
}

func (r request) mutates() bool { return strings.HasPrefix(r.field, "Mutation.") }

func (r request) subscribes() bool { return strings.HasPrefix(r.field, "Subscription.") }

// send returns the answer, which for a subscription is its first.
func (r request) send(caller *harness.Caller) gjson.Result {
	if r.subscribes() {
		stream := caller.OverEvents(r.document, r.variables)
		defer stream.Close()
		return stream.Next()
	}
	return caller.Raw(r.document, r.variables)
}

// requests returns the walk: a request for each sample of each root field. owner has a furnished metalake.
// With dice, each selects at random.
func requests(t *testing.T, served types, owner *harness.Caller, dice *rand.Rand) []request {
	t.Helper()
	var walk []request
	for _, root := range []string{"Query", "Mutation", "Subscription"} {
		for _, field := range served[root].Fields {
			name := root + "." + field.Name
			given := samples[name]
			switch {
			case field.Name == "_entities":
				given = representations(t, served, owner)
			case field.Name == "metadataObjectById":
				given = []harness.M{{"id": owner.Object(table, "id").Get("id").String()}}
			case given == nil:
				given = []harness.M{nil}
			}
			for _, arguments := range given {
				b := builder{t: t, served: served, dice: dice, variables: harness.M{}}
				body := b.walk(root, field, arguments)
				if b.declarations != nil {
					body = "(" + strings.Join(b.declarations, ", ") + ") " + body
				}
				walk = append(walk, request{name, strings.ToLower(root) + " " + body, b.variables})
			}
		}
	}
	return walk
}

// representations returns the arguments of `_entities` for each key of each entity type.
func representations(t *testing.T, served types, owner *harness.Caller) []harness.M {
	t.Helper()
	var arguments []harness.M
	schema := load(t, "")
	for _, entity := range served["_Entity"].PossibleTypes {
		find := entities[entity.Name]
		if find == nil {
			t.Fatalf("the walk knows no %s: add a way to find one to `entities` in sample_test.go", entity.Name)
		}
		for _, key := range keys(schema.Types[entity.Name]) {
			representation := json.RawMessage(find(owner, "__typename "+key))
			arguments = append(arguments, harness.M{"representations": []json.RawMessage{representation}})
		}
	}
	return arguments
}

type builder struct {
	t            *testing.T
	served       types
	dice         *rand.Rand
	declarations []string
	variables    harness.M
}

// A selection is a field, and what is selected from each type that it may return.
type selection struct {
	head      string
	returns   string
	fragments map[string][]*selection
}

// walk selects every field of every type, where that type is first met breadth first. Elsewhere it selects
// just the type's scalars, which keeps the document finite and still has every path yield data.
func (b *builder) walk(root string, field member, arguments harness.M) string {
	top := b.call(root, field, arguments)
	if b.dice != nil {
		b.draw(top, 4)
		return "{ " + top.String() + " }"
	}
	expanded := map[string]bool{}
	for queue := []*selection{top}; len(queue) > 0; queue = queue[1:] {
		for _, object := range b.served.objects(queue[0].returns) {
			var fields []*selection
			for _, f := range b.served[object].Fields {
				if !expanded[object] || b.served.objects(f.Type.named()) == nil {
					fields = append(fields, b.call(object, f, append(samples[object+"."+f.Name], nil)[0]))
				}
			}
			queue[0].fragments[object], expanded[object] = fields, true
			queue = append(queue, fields...)
		}
	}
	return "{ " + top.String() + " }"
}

// draw selects most scalars of each type, and a few of its other fields.
func (b *builder) draw(from *selection, depth int) {
	for _, object := range b.served.objects(from.returns) {
		fields := []*selection{}
		all := b.served[object].Fields
		for _, f := range all {
			wanted := b.dice.IntN(3) > 0
			if b.served.objects(f.Type.named()) != nil {
				wanted = depth > 0 && b.dice.IntN(len(all)) < 3
			}
			if wanted {
				below := b.call(object, f, append(samples[object+"."+f.Name], nil)[0])
				b.draw(below, depth-1)
				fields = append(fields, below)
			}
		}
		from.fragments[object] = fields
	}
}

func (b *builder) call(object string, field member, given harness.M) *selection {
	var passed []string
	for _, argument := range field.Args {
		value, known := given[argument.Name]
		if !known {
			value, known = usual[argument.Name]
		}
		if known {
			variable := fmt.Sprint("v", len(b.variables))
			b.variables[variable] = value
			b.declarations = append(b.declarations, fmt.Sprintf("$%s: %s", variable, argument.Type))
			passed = append(passed, argument.Name+": $"+variable)
		} else if argument.Type.Kind == "NON_NULL" && argument.DefaultValue == nil {
			b.t.Fatalf("the walk needs a value for %s.%s(%s: %s): add one to `samples` in sample_test.go", object, field.Name, argument.Name, argument.Type)
		}
	}
	head := object + separator + field.Name + ": " + field.Name
	if passed != nil {
		head += "(" + strings.Join(passed, ", ") + ")"
	}
	return &selection{head, field.Type.named(), map[string][]*selection{}}
}

func (s *selection) String() string {
	if len(s.fragments) == 0 {
		return s.head
	}
	var text strings.Builder
	for _, object := range slices.Sorted(maps.Keys(s.fragments)) {
		fmt.Fprintf(&text, "... on %s { __typename", object)
		for _, field := range s.fragments[object] {
			fmt.Fprint(&text, " ", field)
		}
		text.WriteString(" } ")
	}
	return s.head + " { " + text.String() + "}"
}

// objects returns the object types that a value of the named type may have: none for a scalar or an enum.
func (ts types) objects(name string) []string {
	if ts[name].Kind == "OBJECT" {
		return []string{name}
	}
	var names []string
	for _, possible := range ts[name].PossibleTypes {
		names = append(names, possible.Name)
	}
	return names
}

// noteFields adds the fields that have a value in an answer.
func noteFields(reached map[string]bool, value gjson.Result) {
	if value.Type != gjson.JSON {
		return
	}
	for key, inner := range value.ForEach {
		if inner.Type != gjson.Null {
			reached[strings.Replace(key.Str, separator, ".", 1)] = true
			noteFields(reached, inner)
		}
	}
}
