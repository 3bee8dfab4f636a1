package governance

# For each table of the input, the policies that reach it and that the user may view.
page := [visible(path) | some path in input.tables]

rights := data.users[input.user]

visible([catalog, schema, table]) := policies if {
	rights.catalogs[catalog]
	above := data.catalogs[catalog]
	parent := above.schemas[schema]
	own := object.get(parent.tables, table, {})
	policies := {{"name": name, "inherited": object.get(own, name, false) == false} |
		some source in [own, parent.policies, above.policies]
		source[name]
		rights.policies[name]
	}
}

# The same, with each policy's definition.
content := [defined(path) | some path in input.tables]

defined(path) := [object.union(one, {"policy": data.policies[one.name]}) | some one in visible(path)]

# Trino's questions.
granted(table) if data.groups[input.context.identity.groups[_]][table.catalogName]

default allow := false

allow if granted(input.action.resource.table)

batch := [i | some i, resource in input.action.filterResources; granted(resource.table)]

masks := [{"index": i, "viewExpression": {"expression": sprintf("CAST(NULL AS %s)", [resource.column.columnType])}} |
	some i, resource in input.action.filterResources
	endswith(lower(resource.column.columnName), "name")
]
