package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/precept-gql/precept/test/support/harness"
)

// This file draws worlds with enforcing policies, and requests about them. It needs no server and judges nothing:
// drawEnforcedWorld makes a world, install puts it into a server, and inquiry and request draw what to ask.

var (
	tableNames     = []string{"Orders", "order_lines", "people"}
	columnNames    = []string{"id", "Email", "ssn", "born"}
	dataTypes      = []string{"", "text", "text", "varchar(64)", "varchar(63)", "date", "timestamp", "bigint"}
	schemaPatterns = []string{"*", "EU", "eu*", "eu:r?w", "h?", "raw"}
	tablePatterns  = []string{"*", "order*", "ORDER?", "*e*s", "people", "order"}
	columnPatterns = []string{"*", "email", "*N", "??", "s*", "extra"}
	maskTypes      = []maskType{redact, showFirst4, showLast4, hash, dateShowYear, nullify, customMask, customMask, noMask}

	attributeValues = map[string][]string{"region": {"EU", "US", "EU-west", "O'Hare"}, "level": {"high", "low"}}
	attributeTests  = []subjectTest{
		{Attribute: "region", Operator: "EQUALS", Value: "EU"},
		{Attribute: "region", Operator: "CONTAINS", Value: "U"},
		{Attribute: "region", Operator: "REGEX", Value: "EU|.S"},
		{Attribute: "level", Operator: "EQUALS", Value: "high"},
		{Attribute: "level", Operator: "REGEX", Value: "[a-z]+"},
	}

	// Each expression gets a number of its own, so that an answer shows which rule it came from.
	filterExpressions = []string{
		"id > %d", "id < %d OR id IS NULL", "c%d = ${user.name}", "c%d IN (${user.region})", "c%d = ${user.level}",
	}
	maskExpressions = []string{"left({col}, %d)", "concat({col}, %d, ${user.region})"}
)

var conditions = []*condition{
	{`user.name != "bob"`, func(r request) truth { return truthOf(r.name != "bob") }},
	{`"red" in user.groups`, func(r request) truth { return truthOf(r.inGroup("red")) }},
	{`!("clerk" in user.roles)`, func(r request) truth { return truthOf(!r.hasRole("clerk")) }},
	{`"region" in user.attributes`, func(r request) truth { return truthOf(len(r.attribute("region")) > 0) }},
	{`operation == "READ"`, func(r request) truth { return truthOf(r.operation == "READ") }},
	{`object.type == "TABLE"`, func(r request) truth { return truthOf(r.target().kind == table) }},
	{`!object.fullName.endsWith(".orders")`, func(r request) truth { return truthOf(!strings.EqualFold(r.target().name, "orders")) }},
	{`!("email" in columns)`, func(r request) truth {
		// The manual does not say what `columns` is where none are known. The server takes the side that closes.
		if r.columnsUnknown() {
			return inDoubt
		}
		return truthOf(!named(r.touched(), &thing{name: "email"}))
	}},
	{`"high" in user.attributes.level`, func(r request) truth {
		if len(r.attribute("level")) == 0 {
			return inDoubt
		}
		return truthOf(slices.Contains(r.attribute("level"), "high"))
	}},
	{`context.purpose == "billing"`, func(r request) truth {
		if r.context["purpose"] == "" {
			return inDoubt
		}
		return truthOf(r.context["purpose"] == "billing")
	}},
}

// drawEnforcedWorld returns a world of objects, tags, roles, users and enforcing policies, and the dice to ask about it.
func drawEnforcedWorld(seed uint64, lake string) dice {
	d := newDice(seed, lake)
	d.addObjects()
	d.addTags()
	d.addRoles()
	d.addUsers()
	d.addEnforcingPolicies()
	return d
}

func (w *world) add(k kind, name string, parent *thing) *thing {
	x := &thing{kind: k, name: name, parent: parent}
	if k != column {
		x.owner = harness.Admin
	}
	w.things = append(w.things, x)
	return x
}

func (d dice) addObjects() {
	top := d.add(catalog, "lake", d.lake)
	eu := d.add(schema, "eu", top)
	for _, parent := range []*thing{eu, d.add(schema, "Raw", eu), d.add(schema, "hr", top)} {
		for _, name := range some(d, tableNames, 2, 2) {
			x := d.add(one(d, []kind{table, table, table, view}), name, parent)
			if d.chance(10) {
				continue
			}
			for _, name := range some(d, columnNames, 2, 4) {
				d.add(column, name, x).dataType = one(d, dataTypes)
			}
		}
	}
}

func (d dice) addTags() {
	for _, name := range names[tag] {
		t := d.add(tag, name, d.lake)
		for _, x := range d.all(catalog, schema, table, view) {
			if d.chance(18) {
				x.tags = append(x.tags, valued{t, one(d, tagValues)})
			}
		}
		for _, x := range d.all(table, view) {
			d.tagColumns(x, t)
		}
	}
}

// tagColumns puts a tag on none, some or all of a table's columns, mostly with one value.
func (d dice) tagColumns(x, t *thing) {
	share := one(d, []int{0, 0, 40, 40, 100})
	usual := one(d, tagValues)
	for _, c := range d.children(x) {
		value := usual
		if d.chance(15) {
			value = one(d, tagValues)
		}
		if d.chance(share) {
			c.tags = append(c.tags, valued{t, value})
		}
	}
}

// addRoles lets everyone do most things, so that policies get their turn. One role is denied one table or view.
func (d dice) addRoles() {
	everyone := d.add(role, "everyone", d.lake)
	everyone.members = []principal{"@public"}
	everyone.grants = map[grant]effect{}
	for _, p := range []privilege{"USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE", "SELECT_VIEW", "MODIFY_TABLE", "MAINTAIN_TABLE"} {
		everyone.grants[grant{d.lake, p}] = allow
	}
	for _, name := range names[role] {
		d.add(role, name, d.lake).members = some(d, principals[:len(principals)-1], 1, 2)
	}
	closed := one(d, d.all(table, view))
	d.child(d.lake, role, "clerk").grants = map[grant]effect{{closed, leafPrivileges[closed.kind].read}: deny}
}

func (d dice) addUsers() {
	for _, u := range some(d, users, 3, 4) {
		d.stored[u.name] = some(d, groups, 0, 1)
		d.storedAttributes[u.name] = d.attributes(70, 1)
	}
}

// attributes draws each attribute with a chance, and then with at least so many values.
func (d dice) attributes(percent, least int) attributes {
	drawn := attributes{}
	for _, name := range []string{"region", "level"} {
		if d.chance(percent) {
			drawn[name] = some(d, attributeValues[name], least, 2)
		}
	}
	return drawn
}

func (d dice) addEnforcingPolicies() {
	var contents []enforcingContent
	for range 4 + d.IntN(4) {
		contents = append(contents, enforcingContent{RowFilter: d.rowFilter()}, enforcingContent{ColumnMask: d.columnMask()})
	}
	for range 1 + d.IntN(5) {
		contents = append(contents, enforcingContent{AccessControl: d.accessControl()})
	}
	for i, content := range contents {
		// The first letter makes the order of names differ from that of creation, and from that of bytes.
		p := d.add(policy, fmt.Sprint(one(d, []string{"a", "B", "c", "D"}), i), d.lake)
		p.enforcing = content
		p.enabled = d.chance(88)
		p.priority = one(d, []int{-1, 0, 0, 5})
		p.global = d.chance(10)
		for range 1 + d.IntN(2) {
			d.attachSomewhere(p)
		}
	}
}

func (d dice) attachSomewhere(p *thing) {
	if d.chance(30) {
		x := one(d, d.all(one(d, []kind{catalog, schema, table}), catalog))
		edit(&x.attached, []*thing{p}, nil)
		return
	}
	t := one(d, d.all(tag))
	if !slices.ContainsFunc(t.policies, func(v valued) bool { return v.thing == p }) {
		t.policies = append(t.policies, valued{p, one(d, []string{"", "", "", "eu", "EU"})})
	}
}

func (d dice) patterns(pool []string) []string {
	if d.chance(80) {
		return nil
	}
	return some(d, pool, 1, 2)
}

func (d dice) expression(pool []string) string { return fmt.Sprintf(one(d, pool), 1000+d.IntN(9000)) }

func (d dice) rowFilter() *ruleList {
	content := &ruleList{Schemas: d.patterns(schemaPatterns), Tables: d.patterns(tablePatterns)}
	for range 1 + d.IntN(3) {
		drawn := rule{Audience: d.audience()}
		if d.chance(85) {
			drawn.Expression = d.expression(filterExpressions)
		}
		content.Filters = append(content.Filters, drawn)
	}
	return content
}

func (d dice) columnMask() *ruleList {
	content := &ruleList{Schemas: d.patterns(schemaPatterns), Tables: d.patterns(tablePatterns), Columns: d.patterns(columnPatterns)}
	for range 1 + d.IntN(3) {
		drawn := rule{Audience: d.audience(), MaskType: one(d, maskTypes)}
		if drawn.MaskType == customMask {
			drawn.Expression = d.expression(maskExpressions)
		}
		content.Masks = append(content.Masks, drawn)
	}
	return content
}

func (d dice) audience() audience {
	var a audience
	for range one(d, []int{1, 1, 1, 2}) {
		switch d.IntN(4) {
		case 0:
			edit(&a.Users, []string{one(d, users).name}, nil)
		case 1:
			edit(&a.Groups, []string{one(d, groups)}, nil)
		case 2:
			edit(&a.Roles, []string{one(d, []string{"analyst", "builder", "CLERK", "steward"})}, nil)
		default:
			edit(&a.Groups, []string{"public"}, nil)
		}
	}
	if d.chance(30) {
		a.Condition = one(d, conditions)
	}
	return a
}

func (d dice) accessControl() *accessControl {
	control := &accessControl{Mode: "HARD_ENFORCE", MaxRows: one(d, []int{0, 0, 0, 10, 20, 30})}
	if d.chance(20) {
		control.Mode = "MONITOR"
	}
	for i := range one(d, []int{0, 0, 0, 1, 1, 2}) {
		control.Requirements = append(control.Requirements, requirement{fmt.Sprint("requirement ", i), d.chance(80), *d.subjectTest()})
	}
	for i := range d.IntN(4) {
		filter := accessFilter{Name: fmt.Sprint("filter ", i), Enabled: d.chance(85), Expression: d.expression(filterExpressions)}
		if d.chance(60) {
			filter.When = d.subjectTest()
		}
		control.Filters = append(control.Filters, filter)
	}
	for _, actionType := range some(d, []string{"BLOCK", "MASK", "MASK", "NOTIFY", "NOTIFY", "LOG", "ALERT"}, 1, 3) {
		control.Actions = append(control.Actions, d.action(actionType))
	}
	return control
}

func (d dice) action(actionType string) action {
	a := action{Type: actionType}
	if actionType == "NOTIFY" {
		a.Message = fmt.Sprint("notice ", d.IntN(1_000_000))
	}
	if actionType == "MASK" && d.chance(60) {
		a.Columns = some(d, []string{"ID", "email", "ssn", "extra"}, 1, 2)
	}
	return a
}

func (d dice) subjectTest() *subjectTest {
	if d.chance(45) {
		return &subjectTest{Condition: one(d, conditions)}
	}
	drawn := one(d, attributeTests)
	if d.chance(25) {
		drawn.Condition = one(d, conditions)
	}
	return &drawn
}

func (d dice) inquiry() inquiry {
	asked := user{one(d, users).name, some(d, groups, 0, 1)}
	context := map[string]string{}
	if d.chance(60) {
		context["purpose"] = one(d, []string{"billing", "billing", "ads"})
	}
	return inquiry{subject{d.world, asked}, d.attributes(50, 0), context}
}

// read draws a READ of a table or view, which is what dataAccess asks about.
func (d dice) read(about inquiry) request {
	x := one(d, d.all(table, view))
	if d.chance(8) {
		x = d.child(one(d, d.all(schema)), table, "orders_new")
	}
	r := request{inquiry: about, operation: "READ", object: x}
	if d.chance(50) {
		r.named = some(d, []string{"id", "EMAIL", "ssn", "Born", "extra"}, 0, 3)
	}
	return r
}

// request draws any operation on any object, and mostly a read.
func (d dice) request(about inquiry) request {
	r := d.read(about)
	if d.chance(40) {
		r.operation = one(d, []operation{"WRITE", "WRITE", "ALTER", "DROP", "DESCRIBE", "GOVERN"})
	}
	if d.chance(15) {
		r.object = one(d, d.all(one(d, []kind{catalog, schema, column}), catalog))
		r.named = nil
	}
	return r
}
