package sql

import "github.com/precept-gql/precept/internal/catalog"

// checkDepth overestimates the depth of the syntax tree, which 1+1+1… deepens without a bracket.
// Any word or symbol may add a level to its operand, and any join or set operation to the whole.
func (s *source) checkDepth() error {
	open := levels{{}}
	chained := 0
	for i, t := range s.tokens {
		continuesName := t.is(".") || t.kind == word && s.at(i-1).is(".")
		if continuesName {
			continue
		}
		current := &open[len(open)-1]
		switch {
		case t.opens(), t.is("case"):
			current.run++
			open = append(open, level{isCase: t.is("case")})
		case t.closes():
			open = open.closeCases().closeLast()
		case t.is("end") && current.isCase:
			open = open.closeLast()
		case t.is("between"):
			current.run++
			current.betweens++
		case t.is("and") && current.betweens > 0:
			current.betweens--
		case t.is(","), t.is("and"), t.is("or"), t.is("when"):
			current.startOperand()
		case t.is("join"), t.is("union"), t.is("intersect"), t.is("except"):
			current.startOperand()
			chained++
		case t.kind == word, t.kind == symbol:
			current.run++
		}
	}
	if chained+open.closeCases()[0].depth() > catalog.MaxSQLDepth {
		return catalog.Errorf(catalog.LimitExceeded,
			"the SQL nests or chains brackets, operators, joins and set operations more than %d deep", catalog.MaxSQLDepth)
	}
	return nil
}

// A level is the inside of a bracket or a CASE. Its depth is that of its deepest operand.
type level struct {
	isCase   bool
	betweens int // that still await their AND
	run      int // words and symbols in the current operand
	inner    int // the deepest level in the current operand
	deepest  int // of the operands before it
}

func (l *level) depth() int { return max(l.deepest, l.run+l.inner) }

func (l *level) startOperand() { *l = level{isCase: l.isCase, deepest: l.depth()} }

// levels are those that are open, the outermost first.
type levels []level

func (open levels) closeLast() levels {
	const own = 3 // itself, an OR and an AND
	last := len(open) - 1
	open[last-1].inner = max(open[last-1].inner, own+open[last].depth())
	return open[:last]
}

// closeCases ends what was a column's label, and no CASE after all.
func (open levels) closeCases() levels {
	for open[len(open)-1].isCase {
		open = open.closeLast()
	}
	return open
}
