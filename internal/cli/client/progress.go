package client

import (
	"io"
	"os"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A ProgressBar draws only on a terminal. A failure to draw is no reason to stop the work.
type ProgressBar struct {
	To    io.Writer
	Doing string
	bar   *progressbar.ProgressBar
}

// Show draws the bar.
func (p *ProgressBar) Show(done, total int) {
	file, isFile := p.To.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(p.To),
			progressbar.OptionSetDescription(p.Doing),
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
		p.bar = nil
	}
}
