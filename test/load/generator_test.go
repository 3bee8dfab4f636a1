package load

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/support/harness"
)

// A generator makes requests that are as heavy as the limits allow.
type generator struct {
	*rand.Rand
	metalake string
	tables   []string // the widest first
}

// A heavy is one request. Its body goes to /graphql, unless it has a route.
type heavy struct {
	route   string
	asAdmin bool
	body    M
}

func (g generator) widest() string { return g.tables[0] }

// thousand returns the widest table a thousand times, or the thousand widest.
func (g generator) thousand() []string {
	if g.IntN(2) == 0 {
		return listOf(1000, func(int) string { return g.widest() })
	}
	return listOf(1000, func(i int) string { return g.tables[i%len(g.tables)] })
}

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// aliased repeats a field once, as often as it may be, or something between. It may use $m, and $i if there is an input type.
func (g generator) aliased(most int, kind, inputType string, input any, field string) heavy {
	count := []int{1, 1 + g.IntN(most), most}[g.IntN(3)]
	fields := strings.Join(listOf(count, func(i int) string { return fmt.Sprintf("a%d: %s", i, field) }), " ")
	var parameters []string
	variables := M{}
	if strings.Contains(field, "$m") {
		parameters, variables["m"] = append(parameters, "$m: String!"), g.metalake
	}
	if inputType != "" {
		parameters, variables["i"] = append(parameters, "$i: "+inputType), input
	}
	if parameters != nil {
		kind += "(" + strings.Join(parameters, ", ") + ")"
	}
	return heavy{body: M{"query": kind + "{" + fields + "}", "variables": variables}}
}

func (g generator) query(most int, field string) heavy {
	return g.aliased(most, "query", "", nil, field)
}

func (g generator) ask(most int, field string, input M, selection string) heavy {
	input["metalake"] = g.metalake
	inputType := strings.ToUpper(field[:1]) + field[1:] + "Input!"
	return g.aliased(most, "query", inputType, input, field+"(input: $i) {"+selection+"}")
}

func asAdmin(h heavy) heavy {
	h.asAdmin = true
	return h
}

func groups() []string {
	return listOf(catalog.MaxGroups, func(i int) string { return fmt.Sprint("g", i) })
}

const (
	policyFields = `effectivePolicies { name sources { kind } policy { content { rules } } }`
	termsFields  = `allowed masks { column expression policy { name } } trace { column detail }`
)

// queries has a maker for each root field of Query.
func (g generator) queries() map[string]func() heavy {
	return map[string]func() heavy{
		"_service":         func() heavy { return g.query(30, "_service { sdl }") },
		"governanceCaller": func() heavy { return g.query(1000, "governanceCaller { name groups }") },
		"metalakes":        func() heavy { return g.query(1000, "metalakes { name callerPrivileges }") },
		"metalake": func() heavy {
			return asAdmin(g.query(20, "metalake(name: $m) {"+g.pick("policyBundle",
				"changes(afterRevision: 0, first: 100) { items(first: 100) { nodes { name before after } } }",
				"roles(first: 10) { nodes { grants(first: 1000) { nodes { on { name } } } } }",
				"changeLog(first: 1000) { nodes { matchingItems { summary } } }",
				"findings(first: 1000) { nodes { message } }",
				"accessLog(first: 1000) { nodes { user object } }",
				"tags(first: 10) { nodes { attachedObjects(first: 1000) { totalCount nodes { fullName } } } }")+"}"))
		},
		"policy": func() heavy {
			return g.query(100, `policy(metalake: $m, name: "wordy") { content { rules } versions(first: 1000) { content { rules } } }`)
		},
		"policies": func() heavy {
			return g.query(60, "policies(metalake: $m, first: 1000) { totalCount nodes { name content { rules } } }")
		},
		"metadataObject": func() heavy {
			return g.query(40, fmt.Sprintf("metadataObject(metalake: $m, type: TABLE, fullName: %q) { children(first: 1000) { nodes { name %s } } }", g.widest(), policyFields))
		},
		"metadataObjects": func() heavy {
			filter := g.pick(`types: COLUMN, search: "matches nothing"`, `types: COLUMN, search: "c"`, "types: COLUMN", "policyTypes: COLUMN_MASK",
				`types: COLUMN, contains: "name"`, "masked: true")
			selection := g.pick("totalCount", "facets(by: TAG) { count }", "nodes { fullName }", "nodes { "+policyFields+" }", "nodes { children(first: 100) { nodes { name } } }")
			return g.query(60, "metadataObjects(metalake: $m, first: 1000, filter: {"+filter+"}) {"+selection+"}")
		},
		"metadataObjectById": func() heavy { return g.query(1000, `metadataObjectById(metalake: $m, id: "absent") { name }`) },
		"_entities": func() heavy {
			keys := listOf(catalog.MaxRepresentations, func(i int) M {
				return M{"__typename": "MetadataObject", "metalake": g.metalake, "kind": "TABLE", "path": strings.Split(g.tables[i%len(g.tables)], ".")}
			})
			selection := g.pick("effectivePolicies { name }", "children(first: 10) { nodes { name } }", "callerOperations effectiveTags { name }")
			return g.aliased(3, "query", "[_Any!]!", keys, "_entities(representations: $i) { ... on MetadataObject {"+selection+"} }")
		},
		"icebergEncryptionCheck": func() heavy {
			return g.query(400, fmt.Sprintf("icebergEncryptionCheck(metalake: $m, table: %q) { allowed }", g.widest()))
		},
		"dataAccess": func() heavy { return g.ask(400, "dataAccess", M{"table": g.widest()}, termsFields) },
		"accessDecisions": func() heavy {
			tables := g.thousand()
			requests := listOf(1000, func(i int) M { return M{"operation": "READ", "object": harness.Ref("TABLE " + tables[i])} })
			return g.ask(50, "accessDecisions", M{"requests": requests}, g.pick("allowed", "restricted reason", "trace { detail }"))
		},
		"groupedAccess": func() heavy {
			subjects := listOf(1000, func(i int) M { return M{"user": fmt.Sprint("u", i), "groups": groups()[i : i+20]} })
			return asAdmin(g.ask(5, "groupedAccess", M{"tables": g.thousand(), "subjects": subjects}, "groupings tables { grouping } answers { masks { expression } }"))
		},
		"accessReview": func() heavy {
			return asAdmin(g.ask(20, "accessReview", M{"unmasked": g.IntN(2) == 0}, g.pick("totalCount", "nodes { table maskedColumns roles policies }")))
		},
		"rewriteQuery": func() heavy {
			selects := listOf(catalog.MaxTableReferences, func(i int) string {
				return `SELECT 1 FROM "` + strings.ReplaceAll(g.tables[i%len(g.tables)], ".", `"."`) + `"`
			})
			input := M{"sql": strings.Join(selects[:1+g.IntN(300)], " UNION ALL "), "defaultCatalog": "lake", "dialect": "TRINO"}
			return g.ask(20, "rewriteQuery", input, "sql tables { masks { expression } }")
		},
		"simulatePolicyChange": func() heavy {
			subjects := listOf(catalog.MaxSimulatedSubjects, func(i int) M { return M{"user": fmt.Sprint("u", i), "groups": groups()[:50]} })
			input := M{"name": "everything", "enabled": false, "subjects": subjects}
			selection := g.pick("affectedColumnCount", "affected(first: 1000) { nodes { effect } }", "accessChanges(first: 1000) { nodes { before { masks { column } } } }")
			return asAdmin(g.ask(10, "simulatePolicyChange", input, selection))
		},
	}
}

// mutations has a maker for each root field of Mutation. They may fail for what the others did.
func (g generator) mutations() map[string]func() heavy {
	text := strings.Repeat("x", catalog.MaxTextBytes)
	wordy := M{"custom": M{"supportedObjectTypes": "TABLE", "customRules": M{"a": text, "b": text, "c": text}}}
	names := listOf(1000, func(i int) string { return fmt.Sprint("p", i) })
	table := func() M { return harness.Ref("TABLE " + g.widest()) }
	grants := func() []M {
		tables := g.thousand()
		return listOf(1000, func(i int) M { return M{"on": harness.Securable("TABLE " + tables[i]), "privileges": "MODIFY_TABLE"} })
	}
	scratch := func() string { return fmt.Sprint("scratch", g.IntN(3)) }
	inputs := map[string]func() M{
		"createMetalake":     func() M { return M{"name": scratch(), "comment": text} },
		"deleteMetalake":     func() M { return M{"name": scratch()} },
		"createPolicy":       func() M { return M{"name": scratch(), "comment": text, "content": wordy} },
		"updatePolicy":       func() M { return M{"name": "wordy", "priority": g.IntN(100), "content": wordy} },
		"rollbackPolicy":     func() M { return M{"name": "wordy", "toVersion": 1} },
		"deletePolicy":       func() M { return M{"name": scratch()} },
		"setPoliciesEnabled": func() M { return M{"names": names, "enabled": g.IntN(2) == 0} },
		"associatePolicies":  func() M { return M{"object": table(), g.pick("policiesToAdd", "policiesToRemove"): names} },
		"applyPolicyBundle": func() M {
			objects := listOf(len(g.tables), func(i int) M { return harness.Ref("TABLE " + g.tables[i]) })
			policies := listOf(100_000/len(objects), func(i int) M {
				return M{"name": fmt.Sprint("b", i), "content": harness.Custom, "attachedObjects": objects}
			})
			return M{"dryRun": g.IntN(2) == 0, "bundle": M{"version": 1, "policies": policies}}
		},
		"registerMetadataObjects": func() M {
			columns := harness.Columns(listOf(1+g.IntN(380), func(i int) string { return fmt.Sprint("c", i) })...)
			return M{"objects": listOf(1000, func(i int) M { return harness.Ref(fmt.Sprintf("TABLE scratch.s.t%d", i), columns) })}
		},
		"syncMetadataObjects": func() M {
			columns := listOf(1+g.IntN(380), func(i int) M { return M{"name": fmt.Sprint("c", i)} })
			objects := listOf(1000, func(i int) M {
				return M{"type": "TABLE", "path": []string{"s", fmt.Sprint("t", i)}, "columns": columns}
			})
			return M{"catalog": "scratch", "objects": objects}
		},
		"renameMetadataObject":  func() M { return M{"object": harness.Ref("SCHEMA scratch.s"), "newFullName": "scratch." + scratch()} },
		"dropMetadataObject":    func() M { return M{"object": harness.Ref("CATALOG scratch"), "cascade": true} },
		"createMetadataTag":     func() M { return M{"name": scratch(), "comment": text} },
		"updateMetadataTag":     func() M { return M{"name": scratch(), "comment": scratch()} },
		"deleteMetadataTag":     func() M { return M{"name": scratch()} },
		"associateMetadataTags": func() M { return M{"object": table(), "tagsToAdd": M{"name": scratch()}} },
		"tagMetadataObjects": func() M {
			tables := g.thousand()
			return M{"objects": listOf(1000, func(i int) M { return harness.Ref("TABLE " + tables[i]) }), "tagsToAdd": M{"name": scratch()}}
		},
		"associateTagPolicies": func() M { return M{"tag": scratch(), "policiesToAdd": names} },
		"createMetalakeRole":   func() M { return M{"name": scratch(), "comment": text} },
		"deleteMetalakeRole":   func() M { return M{"name": scratch()} },
		"assignMetalakeRole": func() M {
			return M{"role": "busy", g.pick("membersToAdd", "membersToRemove"): listOf(1000, func(i int) M { return harness.Principal(fmt.Sprint("u", i)) })}
		},
		"grantPrivileges":  func() M { return M{"role": "busy", "grants": grants()} },
		"revokePrivileges": func() M { return M{"role": "busy", "grants": grants()} },
		"setSecurableOwner": func() M {
			return M{"securable": harness.Securable("CATALOG scratch"), "owner": harness.Principal(scratch())}
		},
		"offboardMetalakeUser": func() M { return M{"name": harness.Admin, "newOwner": harness.Principal("@heirs"), "dryRun": true} },
		"setMetalakeUser":      func() M { return M{"name": "reader0", "groups": groups()[g.IntN(10):]} },
	}
	makers := map[string]func() heavy{}
	for field, input := range inputs {
		makers[field] = func() heavy {
			given := input()
			if !strings.HasSuffix(field, "Metalake") {
				given["metalake"] = g.metalake
			}
			inputType := strings.ToUpper(field[:1]) + field[1:] + "Input!"
			if strings.HasSuffix(field, "Privileges") {
				inputType = "ChangePrivilegesInput!"
			}
			return asAdmin(g.aliased(5, "mutation", inputType, given, field+"(input: $i) { revision }"))
		}
	}
	return makers
}

// engineCalls has a maker for each route of an engine.
func (g generator) engineCalls() map[string]func() heavy {
	table := func(i int, more ...M) M {
		return harness.TrinoTable(strings.ReplaceAll(g.tables[i%len(g.tables)], ".", "/"), more...)
	}
	column := func(i int) M {
		return M{"column": table(i/100, M{"columnName": fmt.Sprint("c", i%100), "columnType": "varchar"})}
	}
	columns := M{"columns": listOf(catalog.MaxColumns, func(i int) string { return fmt.Sprint("c", i) })}
	actions := map[string]func() M{
		"allow":       func() M { return M{"operation": "SelectFromColumns", "resource": M{"table": table(0, columns)}} },
		"row-filters": func() M { return M{"operation": "GetRowFilters", "resource": M{"table": table(0)}} },
		"column-mask": func() M { return M{"operation": "GetColumnMask", "resource": column(0)} },
		"column-masks": func() M {
			return M{"operation": "GetColumnMask", "filterResources": listOf(catalog.MaxEngineBatch, column)}
		},
		"batch": func() M {
			return M{"operation": "FilterTables", "filterResources": listOf(catalog.MaxEngineBatch, func(i int) M { return M{"table": table(i)} })}
		},
	}
	makers := map[string]func() heavy{}
	for route, action := range actions {
		makers["trino/"+route] = func() heavy { return heavy{"trino/" + route, true, harness.TrinoInput(action(), groups()...)} }
	}
	makers["polaris/allow"] = func() heavy {
		parts := strings.Split(g.widest(), ".")
		target := M{"type": "TABLE_LIKE", "name": parts[2], "parents": []M{{"type": "CATALOG", "name": parts[0]}, {"type": "NAMESPACE", "name": parts[1]}}}
		input := M{"actor": M{"principal": "sam", "roles": groups()}, "action": "LOAD_TABLE", "resource": M{"targets": listOf(1000, func(int) M { return target })}}
		return heavy{"polaris/allow", true, M{"input": input}}
	}
	return makers
}
