package inventory

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/precept-gql/precept/internal/catalog"
)

// noOrdinal sorts after every position that a file can give.
const noOrdinal = math.MaxUint32

// An entry is a record that has been checked on its own.
type entry struct {
	path     catalog.Path // of an object that is not a column
	typed    bool         // the record gave the path's type
	column   string       // empty if the record is about the object itself
	dataType string
	comment  string
	ordinal  uint32
}

func parseEntry(rec record) (entry, error) {
	for f, cell := range rec.fields {
		if !utf8.ValidString(cell) {
			return entry{}, fmt.Errorf("the %s %.40q is not valid UTF-8; save the file as UTF-8", headings[f][0], cell)
		}
	}
	e := entry{column: rec.fields[columnField], dataType: rec.fields[dataTypeField], comment: rec.fields[commentField]}
	stated, err := parseTableType(rec.fields[tableTypeField])
	if err != nil {
		return entry{}, err
	}
	objectType, parts := catalog.Table, []string{rec.fields[catalogField], rec.fields[schemaField], rec.fields[tableField]}
	if e.typed = stated != "" && stated != catalog.Column; e.typed {
		objectType = stated
	}
	if parts[0] == "" {
		return entry{}, errors.New("the row names no catalog; fill it in, or name one with --catalog")
	}
	if depth := slices.Index([]catalog.ObjectType{catalog.Catalog, catalog.Schema}, objectType) + 1; depth > 0 {
		if below := strings.Join(parts[depth:], ""); below != "" {
			return entry{}, fmt.Errorf("the row is a %s, but names something below one; empty that cell, or change its table_type", objectType.Noun())
		}
		parts = parts[:depth]
	}
	if e.path, err = catalog.NewPath(objectType, parts); err != nil {
		return entry{}, err
	}
	if e.column != "" || stated == catalog.Column {
		if err := catalog.CheckName("column", e.column); err != nil {
			return entry{}, err
		}
		if !objectType.HasColumns() {
			return entry{}, fmt.Errorf("%s has the column %q, but only tables and views have columns; empty that cell, or change its table_type", e.path, e.column)
		}
		if e.ordinal, err = parseOrdinal(rec.fields[ordinalField]); err != nil {
			return entry{}, err
		}
	}
	if err := catalog.CheckText("data type", &e.dataType); err != nil {
		return entry{}, err
	}
	return e, catalog.CheckText("comment", &e.comment)
}

// tableWords end the names that engines have for kinds of table: BASE TABLE, PostgreSQL's
// FOREIGN and LOCAL TEMPORARY, BigQuery's CLONE, Databricks's MANAGED, MariaDB's SYSTEM VERSIONED.
var tableWords = []string{"FOREIGN", "TEMPORARY", "TRANSIENT", "EXTERNAL", "MANAGED", "CLONE", "SNAPSHOT", "VERSIONED", "SEQUENCE"}

// parseTableType returns "" for an empty cell.
func parseTableType(cell string) (catalog.ObjectType, error) {
	if cell == "" {
		return "", nil
	}
	last := strings.ToUpper(cell[strings.LastIndexAny(cell, " _")+1:])
	switch {
	case last == "TABLE" || slices.Contains(tableWords, last):
		return catalog.Table, nil
	case last == "VIEW":
		return catalog.View, nil
	}
	objectType, err := catalog.ParseObjectType(cell)
	if err != nil {
		return "", fmt.Errorf("the table_type %.40q is not known; use BASE TABLE or one of %v", cell, catalog.ObjectTypes())
	}
	return objectType, nil
}

func parseOrdinal(cell string) (uint32, error) {
	if cell == "" {
		return noOrdinal, nil
	}
	// A data frame writes 3.0 once a column has an empty cell.
	ordinal, err := strconv.ParseUint(strings.TrimSuffix(cell, ".0"), 10, 31)
	if err != nil {
		return 0, fmt.Errorf("the ordinal_position %.40q is not a position; use a whole number such as 3, or leave it empty", cell)
	}
	return uint32(ordinal), nil
}
