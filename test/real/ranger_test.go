//go:build engines

package real

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

var (
	databases = []string{"hr", "sales"}
	tables    = []string{"people", "pay"}
	columns   = []string{"name", "ssn"}
	groupsOf  = map[string][]string{"ann": {"staff"}, "bob": {"staff", "audit"}, "eve": {}}
	rangers   = map[string]string{"REDACT": "MASK", "HASH": "MASK_HASH", "SHOW_LAST_4": "MASK_SHOW_LAST_4", "NULLIFY": "MASK_NULL"}
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// drawPolicies returns a normal and an overriding policy of a type, which may overlap. Only the normal one has
// an item for public, and has it last, which avoids the differences that docs/migrating.md lists.
func drawPolicies(random *rand.Rand, policyType int) (policies []M) {
	for priority := range 2 {
		resources := M{
			"database": M{"values": pick(random, []string{"hr"}, []string{"HR", "sales"}, []string{"*"}, []string{"s?les"})},
			"table":    M{"values": pick(random, []string{"people"}, []string{"p*"}, []string{"*"}, []string{"*y", "other"})},
		}
		var items []M
		for range 1 + random.IntN(3) {
			items = append(items, pick(random, M{"users": []string{"ann"}}, M{"users": []string{"bob", "eve"}},
				M{"groups": []string{"staff"}}, M{"groups": []string{"audit"}, "users": []string{"eve"}}))
		}
		if priority == 0 && random.IntN(2) == 0 {
			items = append(items, pick(random, M{"groups": []string{"public"}}, M{"users": []string{"{USER}"}}))
		}
		for i, item := range items {
			item["accesses"] = []M{{"type": "select", "isAllowed": true}}
			if policyType == 1 {
				item["dataMaskInfo"] = M{"dataMaskType": pick(random, "MASK", "MASK_HASH", "MASK_SHOW_LAST_4", "MASK_NULL", "MASK_NONE")}
			} else {
				item["rowFilterInfo"] = pick(random, M{}, M{"filterExpr": ""}, M{"filterExpr": fmt.Sprint("id > ", priority*10+i)}, M{"filterExpr": "id < 0"})
			}
		}
		key := "rowFilterPolicyItems"
		if policyType == 1 {
			key = "dataMaskPolicyItems"
			resources["column"] = M{"values": pick(random, []string{"ssn"}, []string{"*"}, []string{"NAME", "ssn"})}
		}
		id := policyType*2 + priority
		policies = append(policies, M{"id": id, "name": fmt.Sprint("p", id), "service": "hive", "policyType": policyType, "policyPriority": priority,
			"isEnabled": random.IntN(8) > 0, "resources": resources, key: items})
	}
	return policies
}

func TestImportedPoliciesChooseWhatRangersEngineDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 0))
	server := harness.Start(t)
	var cases []M
	var ours, questions []string
	for range 40 {
		export, _ := json.Marshal(M{"serviceName": "hive", "policies": append(drawPolicies(random, 1), drawPolicies(random, 2)...)})
		admin := server.NewLake(t)
		admin.Register("CATALOG lake")
		admin.Allow("@public", "CATALOG lake", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
		admin.Run(t, "apply", filepath.Join(folderOf(t, map[string]string{"e.json": string(export)}), "e.json"), "--catalog", "lake").Succeeded(t)
		var requests []M
		for range 50 {
			user, database, table, column := pick(random, "ann", "bob", "eve"), pick(random, databases...), pick(random, tables...), pick(random, columns...)
			requests = append(requests, M{"user": user, "groups": groupsOf[user], "database": database, "table": table, "column": column})
			answer := admin.As(user, groupsOf[user]...).Ask("dataAccess", M{"table": "lake." + database + "." + table, "columns": column}, "rowFilter masks { maskType }")
			ours = append(ours, strings.Trim(answer.Get("rowFilter").String(), "()")+"|"+rangers[answer.Get("masks.0.maskType").String()])
			questions = append(questions, fmt.Sprint(requests[len(requests)-1], " under ", string(export)))
		}
		cases = append(cases, M{"export": string(export), "requests": requests})
	}
	input, _ := json.Marshal(cases)
	judge := java(t, "ranger", "RangerJudge.java")
	judge.Stdin = strings.NewReader(string(input))
	theirs := harness.Strings(gjson.Parse(harness.Finish(t, judge).Succeeded(t)))
	harness.Equal(t, len(theirs), len(ours))
	restricted := 0
	for i := range theirs {
		if ours[i] != theirs[i] {
			t.Fatalf("Ranger gives %q and Precept %q for %s", theirs[i], ours[i], questions[i])
		}
		if ours[i] != "|" {
			restricted++
		}
	}
	if t.Logf("%d of %d answers have a filter or a mask", restricted, len(ours)); restricted < len(ours)/4 {
		t.Error("too few of them do for the comparison to show much")
	}
}
