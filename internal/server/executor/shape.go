package executor

import (
	"cmp"

	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/lexer"

	"github.com/precept-gql/precept/internal/catalog"
)

// scanTokens refuses a document before it is parsed, and reports whether it has a string that is longer than any name.
// A fault of syntax is left to the parser, which stops there too.
func scanTokens(text string) (longStrings bool, _ *gqlerror.Error) {
	tokens := lexer.New(&ast.Source{Input: text})
	for count, depth := 1, 0; ; count++ {
		token, err := tokens.ReadToken()
		if err != nil || token.Kind == lexer.EOF {
			return longStrings, nil //nolint:nilerr // the parser words the fault
		}
		long := len(token.Value) > catalog.MaxQueryNameBytes
		switch token.Kind {
		case lexer.BraceL, lexer.BracketL, lexer.ParenL:
			depth++
		case lexer.BraceR, lexer.BracketR, lexer.ParenR:
			depth--
		case lexer.String, lexer.BlockString:
			longStrings = longStrings || long
		}
		switch {
		case count > catalog.MaxQueryTokens:
			return false, limitError("the document has more tokens than the limit of %d; send large values as variables",
				catalog.MaxQueryTokens)
		case depth > catalog.MaxQueryNesting:
			return false, limitError(
				"the document nests brackets deeper than the limit of %d, and the limit of selection depth is %d; "+
					"ask for less at once", catalog.MaxQueryNesting, catalog.MaxSelectionDepth)
		case long && token.Kind == lexer.Name:
			return false, limitError("the name %.40q… has %d bytes; the limit is %d, so shorten it",
				token.Value, len(token.Value), catalog.MaxQueryNameBytes)
		}
	}
}

// A shape adds up a document as it would be with its fragments written out. That bounds the work of validating it.
type shape struct {
	fragments map[string]*ast.FragmentDefinition
	entered   map[string]bool

	selections, values int
	aliases            int // of the definition at hand
	err                *gqlerror.Error
}

// A slot is a place in the response, with the places below it by their keys.
type slot map[string]slot

// A level is how far down a selection lies.
type level struct {
	fields        int
	introspection bool
}

// checkShape returns the number of selections in a document that has not been validated, or the first limit that it is past.
func checkShape(document *ast.QueryDocument) (selections int, _ *gqlerror.Error) {
	if len(document.Fragments) > catalog.MaxFragments {
		return 0, limitError("the document has %d fragments; the limit is %d, so ask for less at once",
			len(document.Fragments), catalog.MaxFragments)
	}
	s := &shape{fragments: map[string]*ast.FragmentDefinition{}, entered: map[string]bool{}}
	for _, fragment := range document.Fragments {
		s.fragments[fragment.Name] = cmp.Or(s.fragments[fragment.Name], fragment)
	}
	for _, operation := range document.Operations {
		count := len(operation.VariableDefinitions)
		if count > catalog.MaxVariables {
			return 0, limitError("an operation has %d variables; the limit is %d, so send lists", count, catalog.MaxVariables)
		}
		for _, variable := range operation.VariableDefinitions {
			s.value(variable.DefaultValue, 1)
			s.directives(variable.Directives)
		}
		s.definition(operation.Directives, operation.SelectionSet, level{})
	}
	// The validator goes through each fragment by itself too. Its depth counts where it is used.
	for _, fragment := range document.Fragments {
		s.definition(fragment.Directives, fragment.SelectionSet, level{introspection: true})
	}
	return s.selections, s.err
}

func (s *shape) definition(directives ast.DirectiveList, set ast.SelectionSet, at level) {
	s.aliases = 0
	s.directives(directives)
	s.walk(set, slot{}, at)
}

func (s *shape) walk(set ast.SelectionSet, into slot, at level) {
	for _, selection := range set {
		if s.err != nil {
			return
		}
		s.selections++
		switch selected := selection.(type) {
		case *ast.Field:
			s.field(selected, into, at)
		case *ast.FragmentSpread:
			s.spread(selected, into, at)
		case *ast.InlineFragment:
			s.directives(selected.Directives)
			s.walk(selected.SelectionSet, into, at)
		}
		s.check()
	}
}

func (s *shape) field(field *ast.Field, into slot, at level) {
	below := level{fields: at.fields + 1, introspection: at.introspection || introspects(field)}
	if below.fields > catalog.MaxSelectionDepth && !below.introspection {
		s.err = limitError(
			"the selection of %s lies deeper than the limit of selection depth, %d; ask for it in a request of its own",
			field.Name, catalog.MaxSelectionDepth)
	}
	if into[field.Alias] == nil {
		into[field.Alias] = slot{}
		if field.Alias != field.Name {
			s.aliases++
		}
	}
	s.arguments(field.Arguments)
	s.directives(field.Directives)
	s.walk(field.SelectionSet, into[field.Alias], below)
}

func introspects(field *ast.Field) bool { return field.Name == "__schema" || field.Name == "__type" }

func (s *shape) spread(spread *ast.FragmentSpread, into slot, at level) {
	s.directives(spread.Directives)
	fragment := s.fragments[spread.Name]
	switch {
	case s.entered[spread.Name]:
		s.err = gqlerror.ErrorPosf(spread.Position, "Cannot spread fragment %q within itself.", spread.Name)
		errcode.Set(s.err, errcode.ValidationFailed)
	case fragment != nil:
		s.entered[spread.Name] = true
		s.directives(fragment.Directives)
		s.check()
		s.walk(fragment.SelectionSet, into, at)
		s.entered[spread.Name] = false
	}
}

func (s *shape) directives(directives ast.DirectiveList) {
	for _, directive := range directives {
		s.values++
		s.arguments(directive.Arguments)
	}
}

func (s *shape) arguments(arguments ast.ArgumentList) {
	for _, argument := range arguments {
		s.value(argument.Value, 1)
	}
}

const (
	// bytesPerValue of text count as one more value, at each level: to quote a value copies its text once for each.
	bytesPerValue = 256

	// valuesPerVariable is what the use of a variable counts as, since the validator searches a list for it.
	valuesPerVariable = 20
)

func (s *shape) value(value *ast.Value, depth int) {
	if value == nil {
		return
	}
	s.values += 1 + depth*len(value.Raw)/bytesPerValue
	if value.Kind == ast.Variable {
		s.values += valuesPerVariable
	}
	for _, child := range value.Children {
		s.value(child.Value, depth+1)
	}
}

func (s *shape) check() {
	if s.err != nil {
		return
	}
	switch {
	case s.aliases > catalog.MaxAliases:
		s.err = limitError(
			"the document has more aliases than the limit of %d; use a field that takes a list, or several requests",
			catalog.MaxAliases)
	case s.selections > catalog.MaxSelections:
		s.err = limitError(
			"with its fragments written out, the document has more selections than the limit of %d; ask for less at once",
			catalog.MaxSelections)
	case s.values > catalog.MaxInlineValues:
		s.err = limitError(
			"with its fragments written out, the document has more values than the limit of %d; send large ones as variables",
			catalog.MaxInlineValues)
	}
}
