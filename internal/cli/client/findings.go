package client

import (
	"context"
	"io"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Finding is something that needs a look. Its JSON is what `precept check --json` prints.
type Finding struct {
	Kind    string       `json:"kind"`
	Message string       `json:"message"`
	Policy  *Named       `json:"policy"`
	Object  *catalog.Ref `json:"object"`
}

const findingsQuery = `query Findings($name: String!, $kinds: [GovernanceFindingKind!], $tags: [String!], $after: String) {
  metalake(name: $name) {
    callerPrivileges
    findings(kinds: $kinds, tags: $tags, first: 1000, after: $after) {
      nodes { kind message policy { name } object { type fullName } }
      pageInfo { hasNextPage endCursor }
    }
  }
}`

// Findings returns all those of some kinds, or of any for nil, and whether the caller sees everything.
func (c *Client) Findings(ctx context.Context, metalake string, kinds, tags []string) (_ []Finding, seesAll bool, _ error) {
	findings, err := everyPage(func(after *string) (*page[Finding], error) {
		var data struct {
			Metalake *struct {
				CallerPrivileges []string
				Findings         page[Finding]
			}
		}
		variables := struct {
			Name  string   `json:"name"`
			Kinds []string `json:"kinds"`
			Tags  []string `json:"tags"`
			After *string  `json:"after"`
		}{metalake, kinds, tags, after}
		if err := c.Do(ctx, findingsQuery, variables, &data); err != nil {
			return nil, err
		}
		if data.Metalake == nil {
			return nil, c.noMetalake(metalake)
		}
		seesAll = slices.Contains(data.Metalake.CallerPrivileges, "VIEW_AUDIT")
		return &data.Metalake.Findings, nil
	})
	return findings, seesAll, err
}

// WriteFindings writes a line for each.
func WriteFindings(w io.Writer, findings []Finding) error {
	lines := []string{"No findings"}
	if len(findings) > 0 {
		lines = nil
	}
	for _, finding := range findings {
		lines = append(lines, finding.Kind+": "+finding.Message)
	}
	return writeLines(w, lines)
}
