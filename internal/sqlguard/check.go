package sqlguard

// CheckFilter refuses, with the position and the cause, anything but one expression.
func CheckFilter(expression string) error { return check(expression, false) }

// CheckMask is like CheckFilter, and allows {col}.
func CheckMask(expression string) error { return check(expression, true) }

func check(expression string, isMask bool) error {
	s, err := lex(expression, fromAuthor)
	if err != nil {
		return err
	}
	if len(s.tokens) == 0 {
		return s.refuse(0, "the expression is empty")
	}
	for _, t := range s.tokens {
		switch {
		case t.is(";"):
			return s.refuse(t.start, "write one expression, without a semicolon")
		case t.kind == ownColumn && !isMask:
			return s.refuse(t.start, "{col} stands for the masked column, and a row filter has none")
		}
	}
	return nil
}
