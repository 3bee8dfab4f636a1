package browser

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// patience is how long a step waits for something that must happen. It measures nothing.
const patience = 90 * time.Second

//go:embed probe.js
var probe string

// A Page is a tab with storage of its own. It fails its test on an uncaught exception, a breach of the
// Content-Security-Policy, a JavaScript dialog, or a request to an origin that is not allowed.
type Page struct {
	t     testing.TB
	ctx   context.Context
	watch *watch
}

// Open loads a URL in a light window of 1280 by 800, until the test ends. The page may reach
// the URL's origin, and those of the other URLs.
func Open(t testing.TB, url string, alsoAllowed ...string) *Page {
	t.Helper()
	ctx, cancel := chromedp.NewContext(running(t), chromedp.WithNewBrowserContext())
	p := &Page{t: t, ctx: ctx, watch: newWatch(append([]string{url}, alsoAllowed...))}
	t.Cleanup(func() {
		cancel()
		for _, fault := range p.watch.takeFaults() {
			t.Errorf("%s", fault)
		}
	})
	if err := chromedp.Listen(ctx, p.watch.note); err != nil {
		t.Fatalf("opening a tab: %v", err)
	}
	go dismiss(ctx, chromedp.Events(ctx, page.JavascriptDialogOpening))
	p.do("preparing the tab",
		command(page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: tripwires}),
		command(emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}))
	p.Resize(1280, 800)
	p.Dark(false)
	p.Go(url)
	return p
}

// dismiss closes dialogs until the tab closes, as an open one would stall every step. It agrees to leave a page.
func dismiss(ctx context.Context, dialogs iter.Seq2[page.EventJavascriptDialogOpening, error]) {
	for dialog, err := range dialogs {
		if err != nil || chromedp.Do(ctx, command(page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: dialog.Type == page.DialogTypeBeforeunload})) != nil {
			return
		}
	}
}

// Go loads a URL. As in an address bar, one that differs only in its fragment keeps the document.
func (p *Page) Go(url string) {
	p.t.Helper()
	p.do("going to "+url, func(ctx context.Context, tab *chromedp.Target) (chromedp.Void, error) {
		result, err := cdp.Call(ctx, tab, page.Navigate, page.NavigateParams{URL: url})
		if err == nil && result.ErrorText != "" {
			err = errors.New(result.ErrorText)
		}
		return chromedp.Void{}, err
	})
	ask[bool](p, "loaded")
}

// Reload loads the document again.
func (p *Page) Reload() {
	p.t.Helper()
	p.do("reloading", chromedp.Reload())
}

// LeaveWarnings returns how often the page has had the browser ask before it was left.
func (p *Page) LeaveWarnings() int { return int(p.watch.leaveWarnings.Load()) }

// URL returns what the address bar shows.
func (p *Page) URL() string {
	p.t.Helper()
	return ask[string](p, "url")
}

// See waits until the page shows all the texts. Any run of white space counts as one space.
func (p *Page) See(texts ...string) {
	p.t.Helper()
	ask[bool](p, "see", texts...)
}

// Gone waits until the page does not show a text.
func (p *Page) Gone(text string) {
	p.t.Helper()
	ask[bool](p, "gone", text)
}

// Settle waits until no element is aria-busy.
func (p *Page) Settle() {
	p.t.Helper()
	ask[bool](p, "settled")
}

// Text waits for a visible element that matches a selector, and returns the first one's text.
func (p *Page) Text(selector string) string {
	p.t.Helper()
	return ask[string](p, "text", selector)
}

// Rows lets the page settle, and returns the cells of the visible rows in the bodies of
// tables: of all, or of those that are in or match one of the selectors.
func (p *Page) Rows(within ...string) [][]string {
	p.t.Helper()
	p.Settle()
	return ask[[][]string](p, "rows", within...)
}

// Controls lets the page settle, and returns the names of the visible controls, enabled or
// not. If a modal dialog is open, they are those in it.
func (p *Page) Controls() []string {
	p.t.Helper()
	p.Settle()
	return ask[[]string](p, "controls")
}

// Focused returns the name of the element with the focus, or "" if none has it.
func (p *Page) Focused() string {
	p.t.Helper()
	return ask[string](p, "focused")
}

// Eval runs a script once and awaits its value. It returns a string as it is, undefined as "", and the rest as JSON.
func (p *Page) Eval(script string) string {
	p.t.Helper()
	value := run(p, "evaluating "+script, chromedp.Evaluate[[]byte](script, chromedp.EvalAwaitPromise))
	var text string
	if string(value) != "null" && json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}

// Resize sets the size of the window's content.
func (p *Page) Resize(width, height int) {
	p.t.Helper()
	p.do("resizing", chromedp.EmulateViewport(int64(width), int64(height)))
}

// Dark sets the colour scheme that the user prefers.
func (p *Page) Dark(dark bool) {
	p.t.Helper()
	scheme := &emulation.MediaFeature{Name: "prefers-color-scheme", Value: "light"}
	if dark {
		scheme.Value = "dark"
	}
	p.do("setting the colour scheme", command(emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{scheme}}))
}

// Screenshot lets the page settle, and writes what the window shows as a PNG file.
func (p *Page) Screenshot(path string) {
	p.t.Helper()
	p.Settle()
	if err := os.WriteFile(path, run(p, "taking a screenshot", chromedp.CaptureScreenshot()), 0o600); err != nil {
		p.t.Fatalf("saving a screenshot: %v", err)
	}
}

// ask calls a function of probe.js until it stops throwing, which also outlasts a navigation.
func ask[T any](p *Page, function string, arguments ...string) T {
	p.t.Helper()
	encoded, err := json.Marshal(append([]string{}, arguments...))
	if err != nil {
		p.t.Fatalf("encoding %q: %v", arguments, err)
	}
	call := chromedp.Evaluate[T](fmt.Sprintf("(() => {%s\nreturn probe.%s(...%s)})()", probe, function, encoded), chromedp.EvalAwaitPromise)
	return run(p, fmt.Sprintf("%s %q", function, arguments), func(ctx context.Context, tab *chromedp.Target) (T, error) {
		var reason error
		for {
			value, err := call(ctx, tab)
			if err == nil || p.watch.hasFaults() {
				return value, err
			}
			if ctx.Err() != nil {
				return value, errors.Join(reason, ctx.Err())
			}
			reason = err
			if thrown, ok := errors.AsType[*chromedp.ExceptionError](err); ok && thrown.Exception != nil {
				message, _, _ := strings.Cut(thrown.Exception.Description, "\n    at ")
				reason = errors.New(message)
			}
			time.Sleep(20 * time.Millisecond)
		}
	})
}

func command[P, R any](method cdp.Command[P, R], params P) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, tab *chromedp.Target) error {
		_, err := cdp.Call(ctx, tab, method, params)
		return err
	})
}

func (p *Page) do(what string, steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	run(p, what, chromedp.Steps(steps...))
}

func run[T any](p *Page, what string, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if faults := p.watch.takeFaults(); len(faults) > 0 {
		err = errors.New(strings.Join(faults, "\n"))
	}
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", what, err, p.describe())
	}
	return value
}

func (p *Page) describe() string {
	ctx, cancel := context.WithTimeout(p.ctx, 5*time.Second)
	defer cancel()
	text, err := chromedp.Run(ctx, chromedp.Evaluate[string]("`${location.href} shows:\\n${document.body?.innerText}`"))
	if err != nil {
		text = "the page cannot be read: " + err.Error()
	}
	return fmt.Sprintf("%.6000s\n%s", text, p.watch.logged())
}
