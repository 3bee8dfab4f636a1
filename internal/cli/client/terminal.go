package client

import (
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Printable returns text with a Go escape in place of each character that a terminal would
// act on or hide: controls, line breaks, and marks that change the direction of text.
func Printable(text string) string {
	var shown strings.Builder
	for _, r := range text {
		// Persian, the Indic scripts and emoji are spelled with the two joiners.
		if unicode.IsGraphic(r) || unicode.Is(unicode.Join_Control, r) {
			shown.WriteRune(r)
			continue
		}
		quoted := strconv.QuoteRuneToASCII(r)
		shown.WriteString(quoted[1 : len(quoted)-1])
	}
	return shown.String()
}

// Warn prints each warning on a line of its own. A failure to print is no reason to stop a command.
func Warn(w io.Writer, warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(w, "warning:", Printable(warning))
	}
}

// writeTable aligns rows of equal length by their width on a terminal. text/tabwriter counts
// characters, which misplaces wide and combining ones.
func writeTable(w io.Writer, rows [][]string) error {
	const gap = 2
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(Printable(cell)))
		}
	}
	var table strings.Builder
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			cell = Printable(cell)
			line.WriteString(cell + strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell)+gap))
		}
		table.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	_, err := io.WriteString(w, table.String())
	return err
}

func writeLines(w io.Writer, lines []string) error {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(Printable(line) + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// A WarningLog is for a command that keeps running, and so meets the same warnings again and again.
type WarningLog struct {
	Log  *slog.Logger
	said map[string]bool
}

// Say logs the warnings that the last call did not have.
func (l *WarningLog) Say(warnings []string) {
	now := map[string]bool{}
	for _, warning := range warnings {
		now[warning] = true
		if !l.said[warning] {
			l.Log.Warn(warning)
		}
	}
	l.said = now
}
