package executor

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator/core"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"github.com/precept-gql/precept/resolvers"
)

const pets = `input Size { a: Int, b: Int }
	interface Pet { name: String, age(in: Size): Int, friend: Pet }
	type Dog implements Pet { name: String, age(in: Size): Int, friend: Pet, nick: String, tags: [String], rival: Pet }
	type Cat implements Pet { name: String, age(in: Size): Int, friend: Pet, nick: String!, lives: Int, rival: Pet }
	type Query { pet: Pet }`

func drawPet(dice *rand.Rand, typename string, depth int) string {
	fields := []string{"name", "name", "age(in: {a: 1, b: 2})", "age(in: {b: 2, a: 1})", "age(in: {a: 2})", "friend", "friend"}
	fields = append(fields, map[string][]string{"Dog": {"nick", "tags", "rival"}, "Cat": {"nick", "lives", "rival"}}[typename]...)
	selected := []string{"__typename"}
	for range 1 + dice.IntN(2) {
		field := fields[dice.IntN(len(fields))]
		nests := field == "friend" || field == "rival"
		switch {
		case typename == "Pet" && dice.IntN(2) == 0:
			concrete := []string{"Dog", "Cat"}[dice.IntN(2)]
			selected = append(selected, "... on "+concrete+drawPet(dice, concrete, depth))
		case nests && depth > 0:
			selected = append(selected, "o: "+field+drawPet(dice, "Pet", depth-1))
		case !nests:
			selected = append(selected, fmt.Sprintf("%c: %s", 'x'+dice.IntN(3), field))
		}
	}
	return " { " + strings.Join(selected, " ") + " }"
}

func TestFieldsMergeWhereGqlparserSaysThatTheyDo(t *testing.T) {
	schema := gqlparser.MustLoadSchema(&ast.Source{Input: pets})
	dice := rand.New(rand.NewPCG(1, 1))
	outcomes := map[bool]int{}
	for range 3000 {
		text := "{ pet" + drawPet(dice, "Pet", 2) + " pet { ...f } } fragment f on Pet" + drawPet(dice, "Pet", 2)
		document, err := parser.ParseQuery(&ast.Source{Input: text})
		if err != nil {
			t.Fatal(err)
		}
		want := true
		var observers core.Events
		rules.OverlappingFieldsCanBeMergedRule.RuleFunc(&observers, func(...core.ErrorOption) { want = false })
		core.Walk(schema, document, &observers)
		if (checkMerging(schema, document) == nil) != want {
			t.Fatalf("gqlparser says %t of %s", want, text)
		}
		outcomes[want]++
	}
	if min(outcomes[true], outcomes[false]) < 300 {
		t.Errorf("the outcomes are too one-sided: %v", outcomes)
	}
}

func TestFieldsOfInterfacesAreLeavesAsMergingRequires(t *testing.T) {
	schema := resolvers.Root{}.Schema(nil).Schema()
	for _, definition := range schema.Types {
		for _, field := range definition.Fields {
			if definition.Kind == ast.Interface && !schema.Types[field.Type.Name()].IsLeafType() {
				t.Errorf("%s.%s lets the work of checkMerging multiply; give that a budget first", definition.Name, field.Name)
			}
		}
	}
}
