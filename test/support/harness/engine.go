package harness

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// TrinoInput returns what Trino's plugin sends about the user sam.
func TrinoInput(action M, groups ...string) M {
	return M{"input": M{"context": M{"identity": M{"user": "sam", "groups": groups}, "softwareStack": M{"trinoVersion": "478"}}, "action": action}}
}

// TrinoTable returns the members that name a table, given as catalog/schema/table.
func TrinoTable(name string, more ...M) M {
	parts := strings.Split(name, "/")
	return merged(M{"catalogName": parts[0], "schemaName": parts[1], "tableName": parts[2]}, more...)
}

// Engine posts to a route such as trino/allow, and returns the result.
func (c *Caller) Engine(route string, body M) gjson.Result {
	c.t.Helper()
	response := c.EngineResponse(route, body)
	if response.Status != http.StatusOK {
		c.t.Fatalf("%s with %v gave %d %s", route, body, response.Status, response.Body)
	}
	return response.JSON().Get("result")
}

// EngineResponse is Engine for a request that may be refused.
func (c *Caller) EngineResponse(route string, body any) Response {
	c.t.Helper()
	return c.Send(http.MethodPost, "/engines/"+strings.Replace(route, "/", "/"+c.Metalake+"/", 1), body)
}

// TrinoFilters returns the row filters of a table for sam.
func (c *Caller) TrinoFilters(table string, groups ...string) []string {
	c.t.Helper()
	action := M{"operation": "GetRowFilters", "resource": M{"table": TrinoTable(table)}}
	return Strings(c.Engine("trino/row-filters", TrinoInput(action, groups...)).Get("#.expression"))
}

// TrinoMasks returns sam's mask for each column, given as a name, a space and a type. It is empty where there is none.
func (c *Caller) TrinoMasks(table string, columns []string, groups ...string) []string {
	c.t.Helper()
	resources, masks := make([]M, len(columns)), make([]string, len(columns))
	for i, column := range columns {
		name, dataType, _ := strings.Cut(column, " ")
		resources[i] = M{"column": TrinoTable(table, M{"columnName": name, "columnType": dataType})}
	}
	for _, mask := range c.Engine("trino/column-masks", TrinoInput(M{"operation": "GetColumnMask", "filterResources": resources}, groups...)).Array() {
		masks[mask.Get("index").Int()] = mask.Get("viewExpression.expression").String()
	}
	return masks
}
