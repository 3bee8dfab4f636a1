package inventory

import "fmt"

const maxWarnings = 100

// A WarningList keeps the first hundred warnings about a file, and counts the rest.
type WarningList struct {
	FileName string
	kept     []string
	count    int
}

// Addf adds a warning about a line.
func (w *WarningList) Addf(line uint32, format string, args ...any) {
	w.count++
	if w.count <= maxWarnings {
		w.kept = append(w.kept, fmt.Sprintf("%s:%d: %s", w.FileName, line, fmt.Sprintf(format, args...)))
	}
}

// Lines returns each kept warning as "file:line: text", and then one that counts the rest.
func (w *WarningList) Lines() []string {
	if w.count > maxWarnings {
		return append(w.kept, fmt.Sprintf("%s: and %d more warnings", w.FileName, w.count-maxWarnings))
	}
	return w.kept
}
