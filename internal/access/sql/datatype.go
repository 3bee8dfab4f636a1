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
var families = map[string]family{
	"":                  varyingText,
	"text":              varyingText,
	"string":            varyingText,
	"varchar":           varyingText,
	"character varying": varyingText,

	"char":      paddedText,
	"character": paddedText,
	"bpchar":    paddedText,

	"date": date,

	"timestamp":                   timestamp,
	"timestamp without time zone": timestamp,
	"timestamp_ntz":               timestamp,
	"timestamp_ns":                timestamp,
	"datetime":                    timestamp,

	"timestamptz":              zonedTimestamp,
	"timestamp with time zone": zonedTimestamp,
	"timestamp_tz":             zonedTimestamp,
	"timestamptz_ns":           zonedTimestamp,
	"timestamp_ltz":            zonedTimestamp,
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
		n, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 31)
		if !closed || err != nil {
			return columnType{}
		}
		name += after
		size = int(n)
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
