package demo

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

const welcomeText = `
Precept is serving the sample metalake %[1]q at %[2]s/graphql
%[6]s
Ask what applies to a table:

  curl -s %[2]s/graphql -H 'Content-Type: application/json' -H 'Authorization: Bearer %[3]s' -d '%[4]s'

Or use the command line:

  export PRECEPT_URL=%[2]s PRECEPT_METALAKE=%[1]s PRECEPT_TOKEN=%[3]s
  precept policies table lake.sales.orders
  precept explain lake.sales.customers --user ann --group analysts
%[5]s
Browse the schema at %[2]s/playground. Ctrl-C stops the server.
`

const signInLink = `
Open the console, signed in as %s (the link works once):

  %s/#code=%s
`

const trustNote = `
Use a host name that the certificate has. If its authority is your own, give curl --cacert FILE and precept --ca-file FILE.
`

// A Welcome tells someone who has started the demo what to try first.
type Welcome struct {
	URL      string // the server's base URL
	User     string
	Token    string // of that user
	LinkCode string // that the console exchanges for the token; empty without a console
}

// Write prints a link to the console, a query and some commands, all ready to paste.
func (w Welcome) Write(to io.Writer) error {
	body, err := json.Marshal(map[string]string{"query": Query})
	if err != nil {
		return err
	}
	note := ""
	if strings.HasPrefix(w.URL, "https://") {
		note = trustNote
	}
	link := ""
	if w.LinkCode != "" {
		link = fmt.Sprintf(signInLink, w.User, w.URL, w.LinkCode)
	}
	_, err = fmt.Fprintf(to, welcomeText, Metalake, w.URL, w.Token, body, note, link)
	return err
}
