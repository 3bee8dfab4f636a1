// Package browser drives headless Chromium for tests, as a person would: by the names of
// controls, with real mouse and key events. Every step waits, and fails with the page's text.
package browser

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
)

const pathVariable = "PRECEPT_TEST_CHROMIUM"

var usualNames = []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"}

// process is the one browser of a test package.
var process struct {
	once sync.Once
	ctx  context.Context
	err  error
	stop func()
}

// Stop ends the browser, if a test started it. TestMain defers it, and then calls harness.Main.
func Stop() {
	if process.stop != nil {
		process.stop()
	}
}

func running(t testing.TB) context.Context {
	t.Helper()
	path := find(t)
	process.once.Do(func() { start(path) })
	if process.err != nil {
		t.Fatalf("starting %s: %v", path, process.err)
	}
	return process.ctx
}

func find(t testing.TB) string {
	t.Helper()
	if path := os.Getenv(pathVariable); path != "" {
		return path
	}
	for _, name := range usualNames {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skipf("none of %v is on PATH; install Chromium, or set %s to its path", usualNames, pathVariable)
	return ""
}

func start(path string) {
	allocator, release := chromedp.NewExecAllocator(context.Background(), slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		// No page, and no service of the browser's own, reaches beyond this machine.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	})...)
	ctx, cancel := chromedp.NewContext(allocator)
	process.ctx, process.err = ctx, chromedp.Do(ctx)
	process.stop = func() {
		defer release()
		if process.err != nil {
			cancel()
			return
		}
		// Unlike a kill, closing lets the browser end its own children before its profile is removed.
		closing, done := context.WithTimeout(ctx, patience)
		defer done()
		if err := chromedp.Cancel(closing); err != nil {
			fmt.Fprintln(os.Stderr, "closing the browser:", err)
		}
	}
}
