package sql

import (
	"strconv"
	"strings"
)

// A family is the types that are masked alike.
type family uint8

const (
	otherType family = iota
	varyingText
	paddedText
	date
	timestamp
	zonedTimestamp
)

// families knows the names that the common systems give to types.
var families = familiesOf(map[family]string{
	varyingText: "text, string, varchar, character varying, char varying, nvarchar, national character varying, varchar2, nvarchar2, " +
		"citext, clob, nclob, ntext, tinytext, mediumtext, longtext, long varchar",
	paddedText:     "char, character, bpchar, nchar, national character",
	date:           "date",
	timestamp:      "timestamp, timestamp without time zone, timestamp_ntz, timestamp_ns, datetime, datetime2, smalldatetime",
	zonedTimestamp: "timestamptz, timestamp with time zone, timestamp with local time zone, timestamp_tz, timestamp_ltz, timestamptz_ns, datetimeoffset",
})

// familiesOf takes a column without a type for text.
func familiesOf(lists map[family]string) map[string]family {
	byName := map[string]family{"": varyingText}
	for f, list := range lists {
		for name := range strings.SplitSeq(list, ", ") {
			byName[name] = f
		}
	}
	return byName
}

// A columnType is all that is taken from a recorded type, so that none of its text reaches SQL.
type columnType struct {
	name   string // in lower case and without its size; for comparing only
	family family
	size   int  // a length or a precision, or unsized
	isText bool // it is text or string, as opposed to varchar or char
}

const unsized = -1

func readType(dataType string) columnType {
	name, rest, sized := strings.Cut(strings.ToLower(dataType), "(")
	size := unsized
	if sized {
		digits, after, closed := strings.Cut(rest, ")")
		// SQL Server writes nvarchar(max), and Oracle varchar2(20 char).
		digits = strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(digits, " char"), " byte"))
		n, err := strconv.ParseUint(digits, 10, 31)
		if !closed || err != nil && digits != "max" {
			return columnType{}
		}
		name += after
		if err == nil {
			size = int(n)
		}
	}
	// PostgreSQL names an extension's type with its schema.
	if strings.HasSuffix(name, ".citext") {
		name = "citext"
	}
	if _, known := families[name]; !known {
		name = strings.Join(strings.Fields(name), " ")
	}
	return columnType{name: name, family: families[name], size: size, isText: name == "" || name == "text" || name == "string"}
}

func (t columnType) holdsText() bool { return t.family == varyingText || t.family == paddedText }

func (t columnType) hasYear() bool {
	return t.family == date || t.family == timestamp || t.family == zonedTimestamp
}

// sizedTextType returns char(n) or varchar(n), or "" for a text without a length.
func sizedTextType(t columnType) string {
	if t.size <= 0 {
		return ""
	}
	if t.family == paddedText {
		return "char(" + strconv.Itoa(t.size) + ")"
	}
	return "varchar(" + strconv.Itoa(t.size) + ")"
}
