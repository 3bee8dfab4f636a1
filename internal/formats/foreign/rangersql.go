package foreign

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	macro         = regexp.MustCompile(`(?s)\$\{\{(.*?)\}\}`)
	userAttribute = regexp.MustCompile(`^\s*USER(?:\.(\w+)|\['([\w.-]+)'\]|\["([\w.-]+)"\])\s*$`)
	hiveEquals    = regexp.MustCompile(`'[^']*'|==`) // or a string, which may hold one
	sqlString     = regexp.MustCompile(`'[^']*'`)

	// showCall matches a call of one of Hive's two functions on the column, with literal arguments.
	showCall = regexp.MustCompile(`(?i)(^|[^\w.])mask_show_(first|last)_n\s*\(\s*(?-i:\{col\})` +
		`(?:\s*,\s*(\d{1,4})(?:\s*,\s*(?:'[^']'|-?\d+))*)?\s*\)`)
)

// isHive reports whether a policy's SQL was written for Hive.
func (r *ranger) isHive(policy *mapping) bool {
	return r.serviceType == "hive" || policy.value.Get("resources").Get("database") != nil
}

// orClosed runs a translation, and reports whether it worked. If the options say so, its problems become warnings.
func (r *ranger) orClosed(in *mapping, key, closed string, translation func()) bool {
	before := len(r.problems)
	translation()
	found := r.problems[before:]
	if !r.options.CloseUntranslatable {
		for i := range found {
			found[i].Message += "; or let --close-untranslatable make it " + closed
		}
		return true
	}
	for _, problem := range found {
		r.warnings = append(r.warnings, remark(in.line(key), "%s; until then it is %s", problem.Message, closed))
	}
	r.problems = r.problems[:before]
	return len(found) == 0
}

// checked refuses an expression that the server would, unless a cause has been given for its line already.
func checked(in *mapping, key, expression string, check func(string) error) *string {
	problems := in.report.problems
	if len(problems) > 0 && problems[len(problems)-1].Line == in.line(key) {
		return &expression
	}
	if err := check(expression); err != nil {
		in.refuse(key, "%s cannot be carried over: %v", key, err)
	}
	return &expression
}

var castParts = regexp.MustCompile(`(?i)'[^']*'|\bcast\s*\(|\s+as\s+\{(type|colType)\}\s*\)|[()]`)

// withoutCasts makes (x) of CAST(x AS {type}). A mask is cast to its column's type here anyway.
func withoutCasts(expression string) string {
	var open [][]int
	for _, at := range castParts.FindAllStringIndex(expression, -1) {
		part := expression[at[0]:at[1]]
		switch {
		case strings.HasPrefix(part, "'"):
		case strings.HasSuffix(part, "("):
			open = append(open, at)
		case len(open) == 0:
			return expression
		case part == ")" || open[len(open)-1][1]-open[len(open)-1][0] == 1:
			open = open[:len(open)-1]
		default:
			cast := open[len(open)-1]
			return withoutCasts(expression[:cast[0]] + "(" + expression[cast[1]:at[0]] + ")" + expression[at[1]:])
		}
	}
	return expression
}

// translate turns the macros in some SQL into placeholders, and refuses what would change its meaning here.
func translate(in *mapping, key, expression string, hive bool) string {
	plain := macro.ReplaceAllString(expression, "")
	if strings.Contains(plain, "${") {
		in.refuse(key, "%s has a ${ that starts no macro of Ranger's, but would start a placeholder here; write ${{USER.x}}", key)
	}
	for _, name := range []string{"{colType}", "{type}"} {
		if strings.Contains(plain, name) {
			in.refuse(key, "the macro %s has no counterpart here; write the type", name)
		}
	}
	if strings.Contains(plain, "{USER}") {
		in.warn(key, "{USER} in %s is plain text, as in Ranger; the user's name is ${{USER._name}}", key)
	}
	if hive && (strings.Contains(plain, `\`) || strings.Contains(sqlString.ReplaceAllString(plain, ""), `"`)) {
		in.refuse(key, "%s has a double quote or a backslash, which Hive reads otherwise than standard SQL; "+
			"write strings in single quotes, without escapes", key)
	}
	expression = hiveEquals.ReplaceAllStringFunc(expression, func(found string) string {
		if hive && found == "==" {
			return "="
		}
		return found
	})
	return macro.ReplaceAllStringFunc(expression, func(written string) string {
		found := userAttribute.FindStringSubmatch(macro.FindStringSubmatch(written)[1])
		if found == nil {
			in.refuse(key, "the macro %.200q has no counterpart here; only ${{USER.x}} has, so write this policy in a bundle", written)
			return written
		}
		attribute := cmp.Or(found[1:]...)
		switch attribute {
		case "_name":
			return placeholderFor("name")
		case "name", "groups", "roles":
			in.refuse(key, "the macro %.200q is an attribute, but %s here is the user's own %s; rename the attribute",
				written, placeholderFor(attribute), attribute)
			return written
		default:
			return placeholderFor(attribute)
		}
	})
}

// withoutShowCalls writes Hive's mask_show_first_n and mask_show_last_n in SQL that PostgreSQL and
// Trino share. As those share no way to replace a class of letters, it hides punctuation as well.
func withoutShowCalls(in *mapping, key, expression string) string {
	return showCall.ReplaceAllStringFunc(expression, func(call string) string {
		found := showCall.FindStringSubmatch(call)
		before := found[1]
		end := strings.ToLower(found[2])
		shown := cmp.Or(found[3], "4")
		in.warn(key, "Hive's mask_show_%s_n becomes SQL that turns every character but the %[1]s %s into x", end, shown)
		if end == "first" {
			return before + "rpad(substr({col}, 1, " + shown + "), length({col}), 'x')"
		}
		return before + "lpad(substr({col}, greatest(length({col}) - " + shown + ", 0) + 1), length({col}), 'x')"
	})
}
