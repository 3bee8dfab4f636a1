package client

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// leaves are the values inside some JSON, as JSON, by path.
type leaves map[string]string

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

// differences returns a line for each leaf that went or came, by path.
func differences(before, after leaves) (lines []string) {
	paths := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		was, had := before[path]
		is, has := after[path]
		if had == has && was == is {
			continue
		}
		if had {
			lines = append(lines, strings.TrimSuffix("  - "+path+": "+was, ": "))
		}
		if has {
			lines = append(lines, strings.TrimSuffix("  + "+path+": "+is, ": "))
		}
	}
	return lines
}
