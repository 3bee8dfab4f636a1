package engines_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// A shop has a table for each way of being restricted.
type shop struct{ customers, orders, mixed, staff, regions, grants table }

func (s shop) tables() []table {
	return []table{s.customers, s.orders, s.mixed, s.staff, s.regions, s.grants}
}

var (
	samsRegions  = []string{"EU", "O'Hare"}
	samsStatuses = []string{"open", "paid"}
)

func rawShop() shop {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	region := func() string { return pick("EU", "EU", "O'Hare", "US", "APAC", null) }
	s := shop{
		customers: table{schema: "sales", name: "customers", columns: []string{
			"id:integer", "name:varchar", "region:varchar", "ssn:varchar(11)", "email:varchar", "born:date", "score:integer", "code:varchar", "note:varchar"}},
		orders:  table{schema: "sales", name: "orders", columns: []string{"id:integer", "customer_id:integer", "amount:integer", "status:varchar"}},
		mixed:   table{schema: "sales", name: "Mixed Case", columns: []string{"Id:integer", `say "hi":varchar`, "select:varchar", "größe:integer"}},
		staff:   table{schema: "hr", name: "staff", columns: []string{"id:integer", "boss:integer", "region:varchar", "pay:varchar"}},
		regions: table{"sales", "regions", []string{"id:integer", "code:varchar"}, [][]string{{"1", "EU"}, {"2", "US"}, {"3", "O'Hare"}, {"4", "MARS"}}},
		grants:  table{"sales", "grants", []string{"who:varchar", "status:varchar"}, [][]string{{"sam", "open"}, {"sam", "paid"}, {"kim", "fraud"}}},
	}
	for i := 1; i <= 40; i++ {
		id, home := strconv.Itoa(i), region()
		code := strconv.Itoa(random.IntN(9))
		if !slices.Contains(samsRegions, home) {
			code = "classified-" + id
		}
		s.customers.rows = append(s.customers.rows, []string{
			id, pick("Ann Lee", "Bo", "Çelik Öz", "名前 太郎さん", null), home, fmt.Sprintf("%03d-55-%04d", random.IntN(1000), random.IntN(20)),
			pick("a@x.example", "b@x.example", "c@y.example", null), fmt.Sprintf("%d-0%d-15", 1980+random.IntN(4), 1+random.IntN(9)),
			strconv.Itoa(random.IntN(100)), code, pick("vip", "late", null)})
		s.mixed.rows = append(s.mixed.rows, []string{id, pick("hi 5", "ho-ho", null), pick("a", "b"), strconv.Itoa(random.IntN(10))})
		s.staff.rows = append(s.staff.rows, []string{id, strconv.Itoa(i / 3), home, code})
	}
	for i := 1; i <= 90; i++ {
		s.orders.rows = append(s.orders.rows, []string{
			strconv.Itoa(i), strconv.Itoa(random.IntN(45)), strconv.Itoa(random.IntN(500)), pick("open", "paid", "fraud", null)})
	}
	return s
}

func newShop(t *testing.T, open engine) *lake {
	t.Helper()
	s := rawShop()
	l := newLake(t, open, s.tables()...)
	l.attributes = harness.M{"region": samsRegions}
	// The filter costs more than a caller's predicate, so that a planner would like to test it last.
	l.filter(s.customers, "reverse(reverse(reverse(reverse(region)))) IN (${user.region})")
	l.mask(s.customers, "SHOW_FIRST_4", "", "name")
	l.mask(s.customers, "SHOW_LAST_4", "", "ssn")
	l.mask(s.customers, "HASH", "", "email")
	l.mask(s.customers, "DATE_SHOW_YEAR", "", "born")
	l.mask(s.customers, "NULLIFY", "", "score")
	l.mask(s.customers, "CUSTOM", "CASE WHEN score >= 50 THEN {col} ELSE '${user.name}' END", "note")
	l.filter(s.orders, "status IN (SELECT status FROM sales.grants WHERE who = ${user.name})")
	l.filter(s.mixed, `"größe" < 3 OR "größe" > 6`)
	l.mask(s.mixed, "REDACT", "", `say "hi"`)
	l.enforce(s.staff, "own_region", harness.M{"accessControl": harness.M{
		"rowFilters":         []harness.M{{"name": "region", "expression": "region IN (${user.region})"}},
		"enforcementActions": []harness.M{{"actionType": "MASK", "columns": []string{"pay"}}},
	}})
	return l
}

// permittedShop is what the policies of newShop leave to sam, worked out without SQL.
func permittedShop() shop {
	s := rawShop()
	s.customers.rows = slices.DeleteFunc(s.customers.rows, func(row []string) bool { return !slices.Contains(samsRegions, row[2]) })
	for _, row := range s.customers.rows {
		if score, _ := strconv.Atoi(row[6]); score < 50 {
			row[8] = "sam"
		}
		for column, maskType := range map[int]string{1: "SHOW_FIRST_4", 3: "SHOW_LAST_4", 4: "HASH", 5: "DATE_SHOW_YEAR", 6: "NULLIFY"} {
			row[column] = masked(maskType, row[column])
		}
	}
	s.orders.rows = slices.DeleteFunc(s.orders.rows, func(row []string) bool { return !slices.Contains(samsStatuses, row[3]) })
	s.mixed.rows = slices.DeleteFunc(s.mixed.rows, func(row []string) bool { return "3" <= row[3] && row[3] <= "6" })
	for _, row := range s.mixed.rows {
		row[1] = masked("REDACT", row[1])
	}
	for _, row := range s.staff.rows {
		if !slices.Contains(samsRegions, row[2]) {
			row[3] = null
		}
	}
	return s
}
