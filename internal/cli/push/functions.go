package push

import (
	"strings"
)

// A swayedFunction looks names up on its caller's search path, so a reader could make it mean something else.
type swayedFunction struct{ Name string }

const swayedQuery = `SELECT DISTINCT nspname || '.' || proname FROM pg_proc p
	JOIN pg_namespace n ON n.oid = pronamespace JOIN pg_language l ON l.oid = prolang
	WHERE nspname NOT IN ('pg_catalog', 'information_schema') AND lanname NOT IN ('c', 'internal') AND prosrc <> ''
	AND NOT EXISTS (SELECT FROM unnest(proconfig) AS setting WHERE starts_with(setting, 'search_path=')) ORDER BY 1`

var withoutSpacesAndQuotes = strings.NewReplacer(`"`, "", " ", "", "\t", "", "\r", "", "\n", "")

// closeSwayed closes the answers that call such a function. A policy must name one of its own with the schema.
func closeSwayed(t *table, functions []*swayedFunction) {
	if len(functions) == 0 {
		return
	}
	for _, a := range t.answers {
		text := a.RowFilter
		for _, m := range a.Masks {
			text += m.Expression
		}
		text = strings.ToLower(withoutSpacesAndQuotes.Replace(text))
		for _, f := range functions {
			if a.reads() && strings.Contains(text, strings.ToLower(withoutSpacesAndQuotes.Replace(f.Name))+"(") {
				a.Obstacle = "it calls " + f.Name + ", which a reader could sway; give that function SET search_path = pg_catalog, pg_temp"
			}
		}
	}
}
