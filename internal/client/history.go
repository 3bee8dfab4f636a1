package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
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
			return nil, c.errorf(catalog.NotFound, "the metalake %q has no policy %q that you may read; check the name and --metalake", metalake, name)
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
		before, after := leaves{}, version.leaves()
		if i+1 < len(versions) {
			before = versions[i+1].leaves()
		}
		paths := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
		slices.Sort(paths)
		for _, path := range slices.Compact(paths) {
			if was := before[path]; was != "" && was != after[path] {
				lines = append(lines, "  - "+path+": "+was)
			}
			if is := after[path]; is != "" && is != before[path] {
				lines = append(lines, "  + "+path+": "+is)
			}
		}
	}
	for _, line := range lines {
		if _, err := fmt.Fprintln(w, Printable(line)); err != nil {
			return err
		}
	}
	return nil
}

// leaves are the values inside some JSON, as JSON, by path.
type leaves map[string]string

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

func (l leaves) add(path string, value json.RawMessage) {
	var members map[string]json.RawMessage
	var items []json.RawMessage
	switch {
	case json.Unmarshal(value, &members) == nil && len(members) > 0:
		for key, member := range members {
			if strings.ContainsAny(key, `.["`) {
				key = strconv.Quote(key)
			}
			l.add(path+"."+key, member)
		}
	case json.Unmarshal(value, &items) == nil && len(items) > 0:
		for i, item := range items {
			l.add(fmt.Sprintf("%s[%d]", path, i), item)
		}
	default:
		l[path] = string(value)
	}
}
