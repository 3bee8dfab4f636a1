package console

import (
	"crypto/rand"
	"io"
	"net/http"
	"sync"
)

// Links are the codes of sign-in links. Unlike a token, a code in a browser's history is of no use, as it works once.
type Links struct{ tokens sync.Map }

// CodeFor returns a code that the console can exchange for a token, for as long as this process runs.
func (l *Links) CodeFor(token string) string {
	code := rand.Text()
	l.tokens.Store(code, token)
	return code
}

func (l *Links) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	token, unused := l.tokens.LoadAndDelete(r.Header.Get("Precept-Link-Code"))
	if !unused {
		http.Error(w, "the code is unknown, or has been used", http.StatusGone)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	_, _ = io.WriteString(w, token.(string)) // a client that has gone needs no answer
}
