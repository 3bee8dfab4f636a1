package sql

import "github.com/precept-gql/precept/internal/catalog"

const hashLength = 64

// Mask writes a built-in mask of a column, which gives the same values in each dialect.
// A mask that does not fit the type is applied as Nullify. No type counts as text.
func Mask(d Dialect, mask catalog.MaskType, column, dataType string) (sql string, applied catalog.MaskType) {
	name, t := Quote(column), readType(dataType)
	switch {
	case t.family == varyingText || t.family == paddedText:
		sql = d.maskText(mask, name, t)
	case mask == catalog.DateShowYear:
		sql = d.startOfYear(name, t)
	}
	if sql == "" {
		// The engine takes the type from the column itself, and never reads it.
		return "CASE WHEN FALSE THEN " + name + " END", catalog.Nullify
	}
	return sql, mask
}

// maskText returns "" if the mask does not fit.
func (d Dialect) maskText(mask catalog.MaskType, name string, t columnType) (sql string) {
	text := "CAST(" + name + " AS text)"
	if d == Trino {
		text = "CAST(" + name + " AS varchar)"
		if t.family == paddedText {
			text = "rtrim(" + text + ", ' ')" // as PostgreSQL's cast does
		}
	}
	switch {
	case mask == catalog.Redact:
		sql = d.redact(text)
	case mask == catalog.ShowFirst4:
		sql = "(substr(" + text + ", 1, 4) || " + d.redact("substr("+text+", 5)") + ")"
	case mask == catalog.ShowLast4:
		hidden := "greatest(length(" + text + ") - 4, 0)"
		sql = "(" + d.redact("substr("+text+", 1, "+hidden+")") + " || substr(" + text + ", " + hidden + " + 1))"
	case mask != catalog.Hash, t.size != unsized && t.size < hashLength:
		return ""
	case d == Trino:
		sql = "lower(to_hex(sha256(to_utf8(" + text + "))))"
	default:
		sql = "encode(sha256(convert_to(" + text + ", 'UTF8')), 'hex')"
	}
	if typeName := t.textName(d); typeName != "" {
		return "CAST(" + sql + " AS " + typeName + ")"
	}
	return sql
}

func (d Dialect) redact(text string) string {
	everywhere := ", 'g')"
	if d == Trino {
		everywhere = ")"
	}
	return "regexp_replace(regexp_replace(" + text + ", '[^0-9(),.@-]', 'x'" + everywhere + ", '[0-9]', 'n'" + everywhere
}

// startOfYear returns "" if the type has no year. An instant's year is taken in UTC,
// or a caller could narrow it down by asking from one time zone after another.
func (d Dialect) startOfYear(name string, t columnType) string {
	switch {
	case t.family == otherType:
		return ""
	case d == Trino && t.family == zonedTimestamp:
		return "date_trunc('year', " + name + " AT TIME ZONE 'UTC')"
	case d == Trino:
		return "date_trunc('year', " + name + ")"
	case t.family == zonedTimestamp:
		return "CAST(date_trunc('year', " + name + ", 'UTC') AS timestamptz" + t.precision() + ")"
	case t.family == timestamp:
		return "CAST(date_trunc('year', " + name + ") AS timestamp" + t.precision() + ")"
	}
	return "CAST(date_trunc('year', CAST(" + name + " AS timestamp)) AS date)"
}
