package compat

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// passage returns a part of the notes on the engines' protocols.
func passage(t *testing.T, from, to string) string {
	t.Helper()
	text, err := os.ReadFile(harness.OutsideData(t, filepath.Join("..", "reference", "engines.md")))
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(text), from)
	part, _, _ := strings.Cut(rest, to)
	return part
}

func ownedBySam(t *testing.T) *Caller {
	t.Helper()
	admin := newLake(t)
	admin.Give("METALAKE", "sam")
	return admin.As("sam")
}

func TestEveryOperationOfTrinoIsMapped(t *testing.T) {
	sam := ownedBySam(t)
	everything := M{
		"user": M{"user": "sam"}, "catalog": M{"name": "lake"}, "schema": harness.TrinoTable(ordersName), "table": harness.TrinoTable(ordersName),
		"function": harness.TrinoTable(ordersName, M{"functionName": "OPTIMIZE"}),
	}
	operations := regexp.MustCompile(`\b([A-Z][a-z]+){2,}\b`).FindAllString(passage(t, "| resource shape |", "- `*` = batchable"), -1)
	holds(t, len(operations) > 55)
	for _, operation := range operations {
		input := harness.TrinoInput(M{"operation": operation, "resource": everything, "targetResource": everything})
		if sam.Engine("trino/allow", input).Bool() == strings.HasPrefix(operation, "Get") {
			t.Errorf("%s has the wrong answer for the metalake's owner", operation)
		}
	}
}

func expandBraces(word string) (words []string) {
	before, rest, found := strings.Cut(word, "{")
	if !found {
		return []string{word}
	}
	choices, after, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		words = append(words, expandBraces(before+choice+after)...)
	}
	return words
}

func TestEveryActionOfPolarisIsMapped(t *testing.T) {
	sam := ownedBySam(t)
	text := strings.Replace(passage(t, "braces expand):", "### 4.2"), "the same five", "CATALOG,NAMESPACE,TABLE,VIEW,POLICY", 1)
	var actions []string
	for _, word := range regexp.MustCompile(`([A-Z_]|\{[A-Z_,]+\}){4,}|(\{[A-Z_,]+\}|[A-Z_]){2,}`).FindAllString(text, -1) {
		actions = append(actions, expandBraces(word)...)
	}
	holds(t, len(actions) > 110)
	targets := []string{"CATALOG lake", "NAMESPACE lake/sales", ordersEntity, "SEMANTIC_MODEL lake/sales/m"}
	for _, action := range actions {
		if !slices.ContainsFunc(targets, func(target string) bool {
			return sam.EngineResponse("polaris/allow", polarisInput(action, target, ordersEntity)).JSON().Get("result.allow").Bool()
		}) {
			t.Errorf("%s is denied to the metalake's owner", action)
		}
	}
}
