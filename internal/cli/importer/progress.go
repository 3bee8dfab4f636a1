package importer

import (
	"io"
	"os"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A ProgressBar draws only on a terminal. A failure to draw is no reason to stop an import.
type ProgressBar struct {
	To  io.Writer
	bar *progressbar.ProgressBar
}

// Show draws the bar. It suits Import's progress.
func (p *ProgressBar) Show(done, total int) {
	file, isFile := p.To.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(p.To),
			progressbar.OptionSetDescription("Importing"),
			progressbar.OptionSetWidth(24),
			progressbar.OptionShowCount(),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set(done)
}

// Clear takes the bar off the screen.
func (p *ProgressBar) Clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
