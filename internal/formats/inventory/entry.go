package inventory

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/precept-gql/precept/internal/catalog"
)

// noOrdinal sorts after every position that a file can give.
const noOrdinal = math.MaxUint32

// An entry is a record that has been checked on its own.
type entry struct {
	path       catalog.Path // of an object that is not a column
	typeStated bool         // the record gave the path's type
	column     string       // empty if the record is about the object itself
	dataType   string
	comment    string // of the column
	ordinal    uint32

	objectComments [2]string // what table_comment says, and comment where there is no column
}

// containerDepths says how many names the types above a table have.
var containerDepths = map[catalog.ObjectType]int{catalog.Catalog: 1, catalog.Schema: 2}

func parseEntry(rec record) (entry, error) {
	e := entry{column: rec[columnField], dataType: rec[dataTypeField]}
	e.objectComments[0] = rec[tableCommentField]
	if e.column == "" {
		e.objectComments[1] = rec[commentField]
	} else {
		e.comment = rec[commentField]
	}
	stated, err := parseTableType(rec[tableTypeField])
	if err != nil {
		return entry{}, err
	}
	objectType := catalog.Table
	parts := []string{rec[catalogField], rec[schemaField], rec[tableField]}
	e.typeStated = stated != "" && stated != catalog.Column
	if e.typeStated {
		objectType = stated
	}
	if parts[0] == "" {
		return entry{}, errors.New("the row names no catalog; fill it in, or name one with --catalog")
	}
	if depth, ok := containerDepths[objectType]; ok {
		if strings.Join(parts[depth:], "") != "" {
			return entry{}, fmt.Errorf("the row is a %s, but names something below one; empty that cell, or change its table_type",
				objectType.Noun())
		}
		parts = parts[:depth]
	}
	e.path, err = catalog.NewPath(objectType, parts)
	if err != nil {
		return entry{}, err
	}
	if e.column != "" || stated == catalog.Column {
		if err := catalog.CheckName("column", e.column); err != nil {
			return entry{}, err
		}
		if !objectType.HasColumns() {
			return entry{}, fmt.Errorf("%s has the column %q, but only tables and views have columns; "+
				"empty that cell, or change its table_type", e.path, e.column)
		}
		e.ordinal, err = parseOrdinal(rec[ordinalField])
		if err != nil {
			return entry{}, err
		}
	}
	if err := catalog.CheckText("data type", &e.dataType); err != nil {
		return entry{}, err
	}
	if err := catalog.CheckText("comment", &rec[commentField]); err != nil {
		return entry{}, err
	}
	if err := catalog.CheckText("table comment", &rec[tableCommentField]); err != nil {
		return entry{}, err
	}
	return e, nil
}

// tableWords end the names that engines have for kinds of table: BASE TABLE, PostgreSQL's
// FOREIGN and LOCAL TEMPORARY, BigQuery's CLONE, Databricks's MANAGED, MariaDB's SYSTEM VERSIONED.
var tableWords = []string{"FOREIGN", "TEMPORARY", "TRANSIENT", "EXTERNAL", "MANAGED", "CLONE", "SNAPSHOT", "VERSIONED", "SEQUENCE"}

// parseTableType returns "" for an empty cell.
func parseTableType(cell string) (catalog.ObjectType, error) {
	if cell == "" {
		return "", nil
	}
	last := ""
	for word := range strings.FieldsFuncSeq(cell, func(r rune) bool { return r == '_' || unicode.IsSpace(r) }) {
		last = strings.ToUpper(word)
	}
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

// number takes in 3.0, which a data frame writes once a column has an empty cell, and a
// spreadsheet's 3.00E+00. It leaves out 1.000, which is a thousand in much of the world.
var number = regexp.MustCompile(`^\d+(\.0{1,2}|(\.\d+)?[eE][+-]?\d+)?$`)

func parseOrdinal(cell string) (uint32, error) {
	if cell == "" {
		return noOrdinal, nil
	}
	ordinal, err := strconv.ParseFloat(cell, 64)
	if err != nil || !number.MatchString(cell) || ordinal != math.Trunc(ordinal) || ordinal > math.MaxInt32 {
		return 0, fmt.Errorf("the ordinal_position %.40q is not a position; use a whole number such as 3, or leave it empty", cell)
	}
	return uint32(ordinal), nil
}
