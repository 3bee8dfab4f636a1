package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
)

// One request reads one revision, so each page comes with the revision that it shows.
const tablesQuery = `query($metalake: String!, $cursor: String) {
  metalake(name: $metalake) { id revision stamp }
  metadataObjects(metalake: $metalake, filter: {types: [TABLE], policyTypes: [SYSTEM_ICEBERG_COMPACTION]}, first: 1000, after: $cursor) {
    nodes {
      fullName
      effectivePoliciesWhere(filter: {types: [SYSTEM_ICEBERG_COMPACTION], enabled: true}) { policy { name version } }
    }
    pageInfo { hasNextPage endCursor }
  }
}`

type page struct {
	Metalake *struct {
		ID       string
		Stamp    string
		Revision int64 `json:",string"`
	}
	MetadataObjects struct {
		Nodes []struct {
			FullName               string
			EffectivePoliciesWhere []struct{ Policy policy }
		}
		PageInfo struct {
			HasNextPage bool
			EndCursor   string
		}
	}
}

type policy struct {
	Name    string
	Version int
}

// A survey is the tables to compact, each with the policy that counts for it.
type survey struct {
	metalakeID string
	revision   int64  // of its first page; later ones may be newer
	stamp      string // of that revision
	tables     map[string]policy
}

func takeSurvey(ctx context.Context, c client, metalake string) (survey, error) {
	taken := survey{tables: map[string]policy{}}
	for cursor := ""; ; {
		p, err := query[page](ctx, c, tablesQuery, variables{Metalake: metalake, Cursor: cursor})
		if err != nil {
			return survey{}, err
		}
		if p.Metalake == nil {
			missing := &refusal{Message: "the metalake " + metalake + " does not exist, or you may not see it"}
			missing.Extensions.Code = "NOT_FOUND"
			return survey{}, missing
		}
		if cursor == "" {
			taken.metalakeID = p.Metalake.ID
			taken.revision = p.Metalake.Revision
			taken.stamp = p.Metalake.Stamp
		}
		for _, table := range p.MetadataObjects.Nodes {
			// The list is in order of precedence: nearest source, then priority, then name.
			if policies := table.EffectivePoliciesWhere; len(policies) > 0 {
				taken.tables[table.FullName] = policies[0].Policy
			}
		}
		if !p.MetadataObjects.PageInfo.HasNextPage {
			return taken, nil
		}
		cursor = p.MetadataObjects.PageInfo.EndCursor
	}
}

// printSince prints the tables that have left, come or changed policy since an older survey.
// Names are quoted, so none can steer a terminal.
func (s survey) printSince(out io.Writer, older survey) {
	for _, table := range slices.Sorted(maps.Keys(older.tables)) {
		if _, stays := s.tables[table]; !stays {
			fmt.Fprintf(out, "- %q\n", table)
		}
	}
	for _, table := range slices.Sorted(maps.Keys(s.tables)) {
		mark := "+"
		before, known := older.tables[table]
		if known {
			mark = "~"
		}
		if now := s.tables[table]; now != before {
			fmt.Fprintf(out, "%s %q under %q, version %d\n", mark, table, now.Name, now.Version)
		}
	}
}
