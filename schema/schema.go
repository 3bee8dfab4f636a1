// Package schema holds the subgraph's SDL, one file a topic.
package schema

import (
	"embed"
	"strings"
)

//go:embed *.graphqls
var files embed.FS

// SDL returns the whole subgraph schema, as `_service` serves it.
func SDL() (string, error) {
	entries, err := files.ReadDir(".")
	if err != nil {
		return "", err
	}
	texts := make([]string, len(entries))
	for i, entry := range entries {
		text, err := files.ReadFile(entry.Name())
		if err != nil {
			return "", err
		}
		texts[i] = string(text)
	}
	return strings.Join(texts, "\n"), nil
}
