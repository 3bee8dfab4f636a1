// Package console serves the pages in which people look at and change policies. They are
// part of the binary, and talk only to /graphql and, to sign in, to the OIDC issuer.
package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/precept-gql/precept/internal/server/identity"
)

//go:embed assets
var assets embed.FS

// policy ends with connect-src, so that the token endpoint's origin can be appended.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types 'none'; connect-src 'self'"

// contentTypes names the kinds of file that are served. The machine's own table can be
// wrong, and a browser runs no module that has a wrong type.
var contentTypes = map[string]string{
	".css": "text/css; charset=utf-8",
	".js":  "text/javascript; charset=utf-8",
	".svg": "image/svg+xml",
}

// Mount adds the page at / and its files under /console/. Without OIDC sign-in, signIn is nil.
func Mount(routes *http.ServeMux, signIn *identity.SignIn, links *Links) error {
	index, err := template.ParseFS(assets, "assets/index.html")
	if err != nil {
		return err
	}
	routes.Handle("GET /{$}", page{index, signIn})
	routes.Handle("POST /console/link", links)
	return fs.WalkDir(assets, "assets", func(name string, entry fs.DirEntry, err error) error {
		contentType := contentTypes[path.Ext(name)]
		if err != nil || entry.IsDir() || contentType == "" {
			return err
		}
		body, err := assets.ReadFile(name)
		if err != nil {
			return err
		}
		routes.Handle("GET /console/"+strings.TrimPrefix(name, "assets/"), newFile(contentType, policy, body))
		return nil
	})
}

type page struct {
	index  *template.Template
	signIn *identity.SignIn
}

func (p page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	rendered, err := p.render()
	if err != nil {
		http.Error(w, "the console's page cannot be made: "+err.Error(), http.StatusInternalServerError)
		return
	}
	rendered.ServeHTTP(w, r)
}

func (p page) render() (file, error) {
	var data struct{ OIDC string }
	allowed := policy
	if p.signIn != nil {
		flow := p.signIn.Flow()
		settings, err := json.Marshal(flow)
		if err != nil {
			return file{}, err
		}
		data.OIDC = string(settings)
		allowed = strings.TrimSpace(policy + " " + flow.TokenOrigin)
	}
	var body bytes.Buffer
	if err := p.index.Execute(&body, data); err != nil {
		return file{}, err
	}
	return newFile("text/html; charset=utf-8", allowed, body.Bytes()), nil
}

type file struct {
	contentType, policy, etag string
	body                      []byte
}

func newFile(contentType, policy string, body []byte) file {
	digest := sha256.Sum256(body)
	return file{contentType, policy, fmt.Sprintf(`"%x"`, digest[:16]), body}
}

func (f file) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Type", f.contentType)
	header.Set("Content-Security-Policy", f.policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	// A browser asks each time, so it never mixes the modules of two releases.
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", f.etag)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(f.body))
}
