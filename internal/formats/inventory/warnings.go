package inventory

import (
	"fmt"
	"slices"
)

const maxWarnings = 100

// A WarningList keeps the first hundred warnings about a file, and counts the rest.
type WarningList struct {
	FileName string
	kept     []string
	count    int
}

// Addf adds a warning about a line, or with 0 about the whole file.
func (w *WarningList) Addf(line uint32, format string, args ...any) {
	w.count++
	if w.count > maxWarnings {
		return
	}
	where := w.FileName
	if line > 0 {
		where += fmt.Sprint(":", line)
	}
	w.kept = append(w.kept, where+": "+fmt.Sprintf(format, args...))
}

// Lines returns each kept warning as "file:line: text", and then one that counts the rest.
func (w *WarningList) Lines() []string {
	if w.count > maxWarnings {
		return append(w.kept, fmt.Sprintf("%s: and %d more warnings", w.FileName, w.count-maxWarnings))
	}
	return w.kept
}

// AllWarnings returns the Warnings, and one more if the file does not tell views from tables.
func (inv *Inventory) AllWarnings() []string {
	if !inv.Untyped {
		return inv.Warnings
	}
	return append(slices.Clip(inv.Warnings), inv.FileName+": it has no table_type, so a new view passes for a table, "+
		"and can show what its tables hide; import information_schema.tables too, or use `precept sync` on the database")
}
