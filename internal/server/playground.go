package server

import (
	"io"
	"net/http"

	"github.com/99designs/gqlgen/graphql/playground"
)

// offlineNotice runs after the page's own scripts, which come from the internet.
const offlineNotice = `<script>
	if (!window.GraphiQL) {
		const hosts = new Set([...document.querySelectorAll("script[src]")].map((script) => new URL(script.src).host));
		document.body.textContent = "The playground could not load GraphiQL from " + [...hosts].join(" and ") +
			". The API at /graphql works without it; point a GraphQL client of your own there.";
	}
</script>`

func servePlayground(w http.ResponseWriter, r *http.Request) {
	playground.Handler("Precept", "/graphql")(w, r)
	_, _ = io.WriteString(w, offlineNotice) // a client that has gone needs no answer
}
