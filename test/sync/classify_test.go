package sync

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/cli/classify"
	"github.com/precept-gql/precept/test/support/harness"
)

var proposed = regexp.MustCompile(`\.(\w+)", value: "(\w+)"} # proposed`)

func proposalsIn(bundle string) (found []string) {
	for _, match := range proposed.FindAllStringSubmatch(bundle, -1) {
		found = append(found, match[1]+" "+match[2])
	}
	return found
}

func TestClassifyGoesByNamesValuesAndRulesAndKeepsWhatIsThere(t *testing.T) {
	t.Parallel()
	s := withPeople(t)
	s.admin.Mutate("updateMetadataTag", M{"name": "pii", "comment": "Personal: take care"})
	s.after(`CREATE TABLE sales.leads AS SELECT 'Ada'::text AS "firstName", 'Lamp'::text AS product_name, now() AS email_sent_at, true AS has_phone,
		'secret' || n || '@example.org' AS c1, '4111 1111 1111 1111'::text AS c2, '4111 1111 1111 1112'::text AS c3,
		'GB82 WEST 1234 5698 7654 32'::text AS c4, 'GB83 WEST 1234 5698 7654 32'::text AS c5, '+44 20 7946 0958'::text AS c6,
		'192.0.2.' || n AS c7, '1.2.0.' || n AS c8, 'E' || 1000 + n AS c9 FROM generate_series(1, 250) n`, 0)
	harness.Are(t, proposalsIn(s.admin.Run(t, "classify").Succeeded(t)), "firstName name")

	rules := saved(t, "rules.yaml", "rules:\n- {value: badge, values: 'E\\d{4}'}\n- {ignore: true, columns: first*}\n- {value: remark, tables: people, columns: [note]}\n")
	outcome := s.admin.Run(t, "classify", s.url, "--catalog", "shop", "--rules", rules)
	bundle := outcome.Succeeded(t)
	harness.Are(t, proposalsIn(bundle), "c1 email", "c2 card", "c4 iban", "c6 phone", "c7 ip", "c9 badge", "note remark")
	harness.Holds(t, bundle, "200 of 200 sampled values")
	harness.Equal(t, regexp.MustCompile("secret|4111|WEST|7946").MatchString(bundle+outcome.Stderr), false)

	s.admin.Run(t, "apply", saved(t, "pii.yaml", bundle)).Succeeded(t)
	harness.Is(t, s.admin.Lake(`tag(name: "pii") { comment attachedObjects { totalCount } }`).Get("tag"), `{"comment": "Personal: take care", "attachedObjects": {"totalCount": 8}}`)
	s.admin.Run(t, "classify", "--rules", saved(t, "rules.yaml", "rules:\n- {value: x}\n")).Failed(t, "rules.yaml:2", "columns, tables or values")
}

func TestClassifyFindsTheModelLabelledColumnsOfTheWarehouse(t *testing.T) {
	t.Parallel()
	warehouse := harness.WarehouseRows(t)
	labels, err := os.ReadFile("testdata/labels.tsv")
	if err != nil {
		t.Fatal(err)
	}
	var personal, proposals, right int
	for line := range strings.Lines(string(labels)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		cells := strings.Fields(line)
		number, _ := strconv.Atoi(cells[1])
		row, isPersonal := warehouse[number], cells[2] == "1"
		_, found := classify.ByName(classify.Column{Table: row[2], Name: row[3], DataType: row[4]})
		if found != isPersonal {
			t.Logf("%v: personal %t, proposed %t", row[2:], isPersonal, found)
		}
		for counter, counts := range map[*int]bool{&personal: isPersonal, &proposals: found, &right: found && isPersonal} {
			if counts {
				*counter++
			}
		}
	}
	t.Logf("%d of %d personal columns are found, in %d proposals", right, personal, proposals)
	if right*100 < personal*85 || right*100 < proposals*85 {
		t.Error("fewer than 85% are found, or are right")
	}
}
