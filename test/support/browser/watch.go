package browser

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// tripwires runs before a document's own scripts, and turns each breach of its policy into an uncaught exception.
const tripwires = "addEventListener('securitypolicyviolation', (e) => reportError(new Error(" +
	"`Content-Security-Policy: ${e.effectiveDirective} refused ${e.blockedURI} ${e.sample} at ${e.sourceFile}:${e.lineNumber}`)), true)"

// A watch collects what a page must not do, and the browser's errors that may explain a failure.
type watch struct {
	origins       []string
	leaveWarnings atomic.Int64

	mu     sync.Mutex
	faults []string
	log    []string
}

func newWatch(allowed []string) *watch {
	w := &watch{}
	for _, address := range allowed {
		w.origins = append(w.origins, origin(address))
	}
	return w
}

// origin returns "" for a URL that names no server, such as a data: or blob: one.
func origin(address string) string {
	address, _, _ = strings.Cut(address, "#")
	parsed, err := url.Parse(address)
	switch {
	case err != nil:
		return address
	case parsed.Host == "":
		return ""
	}
	return strings.Replace(parsed.Scheme, "ws", "http", 1) + "://" + parsed.Host
}

func (w *watch) note(event any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		w.faults = append(w.faults, fmt.Sprint("uncaught in the page: ", &chromedp.ExceptionError{ExceptionDetails: event.ExceptionDetails}))
	case *page.EventJavascriptDialogOpening:
		if event.Type == page.DialogTypeBeforeunload {
			w.leaveWarnings.Add(1)
			return
		}
		w.faults = append(w.faults, fmt.Sprintf("the page opened a JavaScript dialog: %s %q", event.Type, event.Message))
	case *network.EventRequestWillBeSent:
		w.request(event.Request.URL)
	case *network.EventWebSocketCreated:
		w.request(event.URL)
	case *log.EventEntryAdded:
		line := "the browser logged: " + event.Entry.Text + " " + event.Entry.URL
		if event.Entry.Level == log.EntryLevelError && !slices.Contains(w.log, line) {
			w.log = append(w.log, line)
		}
	}
}

func (w *watch) request(address string) {
	if to := origin(address); to != "" && !slices.Contains(w.origins, to) {
		w.faults = append(w.faults, fmt.Sprintf("the page requested %s, outside %v", address, w.origins))
	}
}

func (w *watch) hasFaults() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.faults) > 0
}

func (w *watch) takeFaults() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	faults := w.faults
	w.faults = nil
	return faults
}

func (w *watch) logged() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Join(w.log, "\n")
}
