package console

import (
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/browser"
	"github.com/precept-gql/precept/test/support/harness"
)

const strictPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; " +
	"frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'; connect-src 'self'"

func getAnonymously(t *testing.T, server *harness.Server, path string, headers ...string) harness.Response {
	t.Helper()
	return server.Caller(t, "", harness.Admin).WithToken("").Send(http.MethodGet, path, nil, headers...)
}

func TestEveryFileIsServedWithItsTypeUnderTheStrictPolicy(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	types := map[string]string{".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}
	assets, bodies := os.DirFS(filepath.Join(harness.Root(t), "internal", "server", "console", "assets")), map[string]string{}
	err := fs.WalkDir(assets, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, ".d.ts") {
			return err
		}
		url := "/console/" + name
		if name == "index.html" {
			url = "/"
		}
		response := getAnonymously(t, server, url)
		if response.Status != http.StatusOK {
			t.Fatalf("%s answers %d", url, response.Status)
		}
		for header, want := range map[string]string{
			"Content-Type": types[path.Ext(name)], "Content-Security-Policy": strictPolicy,
			"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer",
		} {
			harness.Are(t, response.Header.Values(header), want)
		}
		etag := response.Header.Get("ETag")
		if other, seen := bodies[etag]; seen && other != response.Body {
			t.Fatalf("%s shares the ETag %s with other content", url, etag)
		}
		bodies[etag] = response.Body
		harness.Equal(t, getAnonymously(t, server, url, "If-None-Match", etag).Status, http.StatusNotModified)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	links := regexp.MustCompile(`(?:href|src)="([^"]+)"`).FindAllStringSubmatch(getAnonymously(t, server, "/").Body, -1)
	if len(links) == 0 {
		t.Fatal("the page links to no file")
	}
	for _, link := range links {
		if status := getAnonymously(t, server, "/"+link[1]).Status; status != http.StatusOK {
			t.Errorf("the page links to %s, which answers %d", link[1], status)
		}
	}
}

func TestNothingButThePageAndItsFilesIsServed(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	for _, url := range []string{"/index.html", "/policies", "/console", "/console/", "/console/styles/", "/console/index.html", "/console/package.json"} {
		if status := getAnonymously(t, server, url).Status; status != http.StatusNotFound {
			t.Errorf("%s answers %d; want 404", url, status)
		}
	}
}

func demoWelcome(t *testing.T, flags ...string) (*harness.Process, string) {
	t.Helper()
	demo := harness.Launch(t, t.TempDir(), append([]string{"demo"}, flags...)...)
	harness.Eventually(t, "the welcome is printed", func() bool { return strings.Contains(demo.Stdout.String(), "Ctrl-C") })
	return demo, demo.Stdout.String()
}

func TestLinkThatTheDemoPrintsSignsIn(t *testing.T) {
	t.Parallel()
	demo, welcome := demoWelcome(t)
	link := regexp.MustCompile(regexp.QuoteMeta(demo.URL) + `/#code=\S+`).FindString(welcome)
	if link == "" {
		t.Fatalf("no link in:\n%s", welcome)
	}
	page := browser.Open(t, link)
	wantSignedInAs(t, page, harness.Admin)
	if url := page.URL(); strings.Contains(url, "code=") {
		t.Fatalf("the token is still in the address bar: %s", url)
	}
	page.Click("Sign out")
	page.Go(link)
	page.See("works only once")
}

func TestNoConsoleServesNoPageAndPrintsNoLink(t *testing.T) {
	t.Parallel()
	demo, welcome := demoWelcome(t, "--no-console")
	if strings.Contains(welcome, "#code=") || strings.Contains(welcome, "console") {
		t.Errorf("the welcome offers the console:\n%s", welcome)
	}
	for url, want := range map[string]int{"/": http.StatusNotFound, "/console/oidc.js": http.StatusNotFound, "/healthz": http.StatusOK} {
		harness.Equal(t, getAnonymously(t, &demo.Server, url).Status, want)
	}
}
