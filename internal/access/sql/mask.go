package sql

import "github.com/precept-gql/precept/internal/catalog"

const (
	hashLength = 64

	// The arguments of the two replacements that redact a text, in their order.
	redactOthers = "'[^0-9(),.@-]', 'x'"
	redactDigits = "'[0-9]', 'n'"

	// unknownDialectMask needs no quoting, so every engine reads it alike.
	unknownDialectMask = "NULL"
)

// maskTemplates are the pieces of SQL that a dialect's built-in masks are made of. Each takes SQL,
// such as a quoted column, and returns SQL that gives the same values in every dialect.
type maskTemplates struct {
	asText func(column string, t columnType) string // without padding
	redact func(text string) string
	hash   func(text string) string // SHA-256 of UTF-8, in lower-case hex

	// textType returns the type to cast a masked text back to, or "" if it has the column's type already.
	textType func(t columnType) string

	// startOfYear takes an instant's year in UTC, or a caller could narrow it down by asking from
	// one time zone after another.
	startOfYear func(column string, t columnType) string
}

// Mask writes a built-in mask of a column, which gives the same values in each dialect.
// A mask that does not fit the type is applied as Nullify. No type counts as text.
func Mask(d Dialect, mask catalog.MaskType, column, dataType string) (sql string, applied catalog.MaskType) {
	dialect, known := dialects[d]
	if !known {
		return unknownDialectMask, catalog.Nullify
	}
	quoted := dialect.quoteName(column)
	t := readType(dataType)
	if !fits(mask, t) {
		// The engine takes the type from the column itself, and never reads it.
		return "CASE WHEN FALSE THEN " + quoted + " END", catalog.Nullify
	}
	if mask == catalog.DateShowYear {
		return dialect.masks.startOfYear(quoted, t), mask
	}
	masked := dialect.masks.maskText(mask, dialect.masks.asText(quoted, t))
	if typeName := dialect.masks.textType(t); typeName != "" {
		return "CAST(" + masked + " AS " + typeName + ")", mask
	}
	return masked, mask
}

// NullUnless writes a mask that is null in the rows that fail a predicate. In the other rows it is
// the given mask, or the column itself if that is "".
func NullUnless(d Dialect, predicate, column, mask string) string {
	dialect, known := dialects[d]
	if !known {
		return unknownDialectMask
	}
	if mask == "" {
		mask = dialect.quoteName(column)
	}
	return "CASE WHEN (" + predicate + ") THEN " + mask + " END"
}

// redactEveryMatch is for an engine whose regexp_replace needs no flag to go on after the first match.
func redactEveryMatch(text string) string {
	return "regexp_replace(regexp_replace(" + text + ", " + redactOthers + "), " + redactDigits + ")"
}

func sha2Hash(text string) string { return "sha2(" + text + ", 256)" }

// Fits is false for a built-in mask that Mask would apply as Nullify, although it is another.
func Fits(mask catalog.MaskType, dataType string) bool {
	return mask == catalog.Nullify || mask == catalog.NoMask || mask == catalog.CustomMask || fits(mask, readType(dataType))
}

// fits reports whether a mask can give values of a type.
func fits(mask catalog.MaskType, t columnType) bool {
	switch mask {
	case catalog.Redact, catalog.ShowFirst4, catalog.ShowLast4:
		return t.holdsText()
	case catalog.Hash:
		return t.holdsText() && (t.size == unsized || t.size >= hashLength)
	case catalog.DateShowYear:
		return t.hasYear()
	}
	return false
}

func (m *maskTemplates) maskText(mask catalog.MaskType, text string) string {
	switch mask {
	case catalog.Hash:
		return m.hash(text)
	case catalog.ShowFirst4:
		return "(substr(" + text + ", 1, 4) || " + m.redact("substr("+text+", 5)") + ")"
	case catalog.ShowLast4:
		hidden := "greatest(length(" + text + ") - 4, 0)"
		return "(" + m.redact("substr("+text+", 1, "+hidden+")") + " || substr(" + text + ", " + hidden + " + 1))"
	}
	return m.redact(text)
}
