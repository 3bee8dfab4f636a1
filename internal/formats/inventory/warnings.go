package inventory

import "fmt"

const maxWarnings = 100

// warnings keeps the first hundred about a file, and counts the rest.
type warnings struct {
	fileName string
	kept     []string
	count    int
}

func (w *warnings) warn(line uint32, format string, args ...any) {
	if w.count++; w.count <= maxWarnings {
		w.kept = append(w.kept, fmt.Sprintf("%s:%d: %s", w.fileName, line, fmt.Sprintf(format, args...)))
	}
}

func (w *warnings) list() []string {
	if more := w.count - maxWarnings; more > 0 {
		return append(w.kept, fmt.Sprintf("%s: and %d more warnings", w.fileName, more))
	}
	return w.kept
}
