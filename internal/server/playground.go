package server

import (
	"bytes"
	"net/http"

	"github.com/99designs/gqlgen/graphql/playground"
)

// offlineNotice meets the error of the page's own script when those that it needs have not come from the internet.
const offlineNotice = `<script>
	addEventListener("error", (event) => {
		if (window.GraphiQL) return;
		event.preventDefault();
		const hosts = new Set([...document.querySelectorAll("script[src]")].map((script) => new URL(script.src).host));
		document.body.textContent = "The playground could not load GraphiQL from " + [...hosts].join(" and ") +
			". The API at /graphql works without it; point a GraphQL client of your own there.";
	});
</script>`

// withNotice adds that to gqlgen's page, as its head ends.
type withNotice struct{ http.ResponseWriter }

func (w withNotice) Write(part []byte) (int, error) {
	_, err := w.ResponseWriter.Write(bytes.Replace(part, []byte("</head>"), []byte(offlineNotice+"</head>"), 1))
	return len(part), err
}

func servePlayground(w http.ResponseWriter, r *http.Request) {
	playground.Handler("Precept", "/graphql")(withNotice{w}, r)
}
