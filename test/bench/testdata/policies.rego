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
