package client

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
)

var actionSigns = map[catalog.ChangeAction]string{catalog.Created: "+", catalog.Updated: "~", catalog.Deleted: "-"}

// WritePlan shows each thing that changes, and below it what changes about it.
func WritePlan(w io.Writer, items []catalog.ChangedItem) error {
	var order []string
	details := map[string][]string{}
	signs := map[string]string{}
	for _, item := range items {
		thing := fmt.Sprintf("%s %q", strings.ToLower(string(item.Kind)), item.Name)
		if item.ObjectType != nil {
			thing = item.ObjectType.Noun() + " " + item.Name
		}
		if signs[thing] == "" {
			order = append(order, thing)
			signs[thing] = actionSigns[item.Action]
		}
		if item.Action != catalog.Deleted {
			before, after := sideLeaves(item.Before), sideLeaves(item.After)
			if item.Action == catalog.Created {
				delete(after, "name")
			}
			details[thing] = append(details[thing], differences(before, after)...)
		}
	}
	var lines []string
	for _, thing := range order {
		lines = append(lines, signs[thing]+" "+thing)
		for _, line := range details[thing] {
			lines = append(lines, "  "+line)
		}
	}
	return writeLines(w, lines)
}

// A side is the before or after of an item, as far as it has lists whose order means nothing.
type side struct {
	Owner    *catalog.Principal
	Policies []string
	Tags     []struct{ Name, Value string }

	AttachedPolicies []struct{ Policy, Value string }
	Members          []catalog.Member
	Grants           []struct {
		On                catalog.Securable
		Privilege, Effect string
	}
}

// sideKeys are the keys that a side has fields for.
var sideKeys = []string{"owner", "policies", "tags", "attachedPolicies", "members", "grants"}

// sideLeaves gives each item of those lists a path of its own, in words, and no value.
func sideLeaves(text catalog.JSON) leaves {
	var lists side
	var all map[string]json.RawMessage
	found := leaves{}
	if json.Unmarshal([]byte(text), &lists) != nil || json.Unmarshal([]byte(text), &all) != nil {
		return found
	}
	for key, value := range all {
		if key != "version" && !slices.Contains(sideKeys, key) {
			found.add(key, value)
		}
	}
	for path, value := range found {
		if value == "null" || value == "[]" || value == "{}" {
			if !strings.HasPrefix(path, "content.customRules.") {
				delete(found, path)
			}
		}
	}
	if lists.Owner != nil {
		found["owner"] = principal(*lists.Owner)
	}
	for _, name := range lists.Policies {
		found[fmt.Sprintf("policy %q", name)] = ""
	}
	for _, tag := range lists.Tags {
		found[fmt.Sprintf("tag %q%s", tag.Name, withValue(" = ", tag.Value))] = ""
	}
	for _, attached := range lists.AttachedPolicies {
		found[fmt.Sprintf("policy %q%s", attached.Policy, withValue(" for the value ", attached.Value))] = ""
	}
	for _, member := range lists.Members {
		words := "member " + principal(member.Principal)
		if !member.ExpiresAt.IsZero() {
			words += " until " + member.ExpiresAt.Format(time.RFC3339Nano)
		}
		found[words] = ""
	}
	for _, grant := range lists.Grants {
		kind := strings.ToLower(string(grant.On.Type))
		found[fmt.Sprintf("grant %s %s on %s %s", grant.Effect, grant.Privilege, kind, grant.On.Name)] = ""
	}
	return found
}

func principal(p catalog.Principal) string {
	return fmt.Sprintf("%s %q", strings.ToLower(string(p.Type)), p.Name)
}

func withValue(words, value string) string {
	if value == "" {
		return ""
	}
	return fmt.Sprintf("%s%q", words, value)
}
