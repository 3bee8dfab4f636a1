package browser_test

import (
	"fmt"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/precept-gql/precept/test/support/browser"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestMain(m *testing.M) {
	defer browser.Stop()
	m.Run()
}

func serve(t *testing.T, html string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "style-src 'none'")
		_, _ = io.WriteString(w, "<!doctype html>"+html)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestPageIsWorkedByTheNamesOfItsControls(t *testing.T) {
	url := serve(t, `<output></output>
		<label>Key <input value=old></label> <label>Key <input oninput="say(event, this.value)" value=old></label>
		<label>Kind <select onchange="say(event, this.value)"><option>One<option value=2>Two</select></label>
		<button hidden>Open</button> <button disabled>Open</button>
		<button onclick="document.querySelector('dialog').showModal()"><span aria-hidden=true>+</span> Open</button>
		<dialog><button aria-label=Open onclick="say(event, 'inside')">x</button></dialog>
		<table><thead><tr><th>Head<tbody><tr><td>a<td> b  c <tr hidden><td>d</table>
		<script>const say = (event, text) => { document.querySelector("output").textContent = event.isTrusted + " [" + text + "]" }</script>`)
	page := browser.Open(t, url)
	harness.Are(t, page.Controls(), "Key", "Key", "Kind", "Open", "Open")
	harness.Equal(t, page.Rows(), [][]string{{"a", "b c"}})

	page.FillNth("Key", 1, "new")
	page.Press("A", "Space", "+")
	page.See("true [newA +]")
	page.FillNth("Key", 1, "")
	page.See("true []")
	harness.Equal(t, page.Value("Key"), "old")
	page.Choose("Kind", "Two")
	page.See("[2]")
	page.Press("Shift+Tab")
	harness.Equal(t, page.Focused(), "Key")

	page.Press("Tab", "Tab", "Enter")
	harness.Are(t, page.Controls(), "Open")
	page.Click("Open")
	harness.Equal(t, page.Text("output"), "true [inside]")
	page.Press("Escape")
	page.Gone("x")

	page.Go(url + "/#there")
	harness.Equal(t, page.URL(), url+"/#there")
	page.Dark(true)
	harness.Equal(t, page.Eval(`localStorage.kept = 1; matchMedia("(prefers-color-scheme: dark)").matches`), "true")
	harness.Equal(t, browser.Open(t, url).Eval("localStorage.length"), "0")

	path := filepath.Join(t.TempDir(), "page.png")
	page.Resize(400, 300)
	page.Screenshot(path)
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if size, err := png.DecodeConfig(file); err != nil || size.Width != 400 || size.Height != 300 {
		t.Fatalf("got a picture of %d by %d (%v); want 400 by 300", size.Width, size.Height, err)
	}
}

// doomed takes the failure that a test expects.
type doomed struct {
	testing.TB
	failure chan string
}

func (d doomed) Fatalf(format string, args ...any) {
	d.failure <- fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestMisbehavingPageFailsItsTest(t *testing.T) {
	for want, script := range map[string]string{
		"thrown":                  `throw new Error("thr" + "own")`,
		"rejected":                `Promise.reject(new Error("rej" + "ected"))`,
		"Content-Security-Policy": `document.body.setAttribute("style", "color: red")`,
		"JavaScript dialog":       `alert(1)`,
		"the page requested":      `new Image().src = "` + serve(t, "") + `"`,
	} {
		t.Run(want, func(t *testing.T) {
			test := doomed{t, make(chan string, 1)}
			page := browser.Open(test, serve(t, "<button onclick='"+script+"'>Go</button>"))
			go func() {
				defer close(test.failure)
				page.Click("Go")
				page.See("what never comes")
			}()
			harness.Holds(t, <-test.failure, want)
		})
	}
}
