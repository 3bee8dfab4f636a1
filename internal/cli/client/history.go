package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Version is one of a policy's. Its JSON is what `precept history --json` prints.
type Version struct {
	Version  int     `json:"version"`
	Author   string  `json:"author"`
	Time     string  `json:"time"`
	Reason   *string `json:"reason"`
	Name     string  `json:"name"`
	Comment  *string `json:"comment"`
	Enabled  bool    `json:"enabled"`
	Priority int     `json:"priority"`
	Global   bool    `json:"global"`
	Content  struct {
		SupportedObjectTypes []string        `json:"supportedObjectTypes"`
		Rules                json.RawMessage `json:"rules"`
		Properties           json.RawMessage `json:"properties"`
	} `json:"content"`
}

const historyQuery = `query History($metalake: String!, $name: String!, $before: Int) {
  policy(metalake: $metalake, name: $name) {
    versions(beforeVersion: $before) {
      version author time reason name comment enabled priority global
      content { supportedObjectTypes rules properties }
    }
  }
}`

// History returns every version of a policy, newest first.
func (c *Client) History(ctx context.Context, metalake, name string) ([]Version, error) {
	var versions []Version
	variables := struct {
		Metalake string `json:"metalake"`
		Name     string `json:"name"`
		Before   *int   `json:"before"`
	}{Metalake: metalake, Name: name}
	for {
		var data struct{ Policy *struct{ Versions []Version } }
		if err := c.Do(ctx, historyQuery, variables, &data); err != nil {
			return nil, err
		}
		if data.Policy == nil {
			return nil, c.errorf(catalog.NotFound, "the metalake %q has no policy %q that you may read; check the name and --metalake",
				metalake, name)
		}
		if len(data.Policy.Versions) == 0 {
			return versions, nil
		}
		versions = append(versions, data.Policy.Versions...)
		variables.Before = &versions[len(versions)-1].Version
	}
}

// WriteHistory shows each version, newest first, as its differences from the one before.
func WriteHistory(w io.Writer, versions []Version) error {
	var lines []string
	for i, version := range versions {
		heading := fmt.Sprintf("version %d by %s at %s", version.Version, version.Author, version.Time)
		if version.Reason != nil {
			heading += ": " + *version.Reason
		}
		lines = append(lines, heading)
		before := leaves{}
		if i+1 < len(versions) {
			before = versions[i+1].leaves()
		}
		lines = append(lines, differences(before, version.leaves())...)
	}
	return writeLines(w, lines)
}

func (v Version) leaves() leaves {
	name, _ := catalog.NewJSON(v.Name) // text always encodes
	found := leaves{
		"name": string(name), "enabled": fmt.Sprint(v.Enabled), "priority": fmt.Sprint(v.Priority), "global": fmt.Sprint(v.Global),
		"supportedObjectTypes": strings.Join(v.Content.SupportedObjectTypes, ", "),
	}
	if v.Comment != nil {
		comment, _ := catalog.NewJSON(v.Comment)
		found["comment"] = string(comment)
	}
	found.add("rules", v.Content.Rules)
	found.add("properties", v.Content.Properties)
	return found
}
