package compat

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// vocabulary returns the names that an engine can send, from a file that has one on each line.
// Trino's are those of its OPA plugin in late 2025, and Polaris's those of its PolarisAuthorizableOperation.
func vocabulary(t *testing.T, file string) []string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", file))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(text))
}

func ownedBySam(t *testing.T) *Caller {
	t.Helper()
	admin := newLake(t)
	admin.Give("METALAKE", "sam")
	return admin.As("sam")
}

func TestEveryOperationOfTrinoIsMapped(t *testing.T) {
	t.Parallel()
	sam := ownedBySam(t)
	everything := M{
		"user": M{"user": "sam"}, "catalog": M{"name": "lake"}, "schema": harness.TrinoTable(ordersName), "table": harness.TrinoTable(ordersName),
		"function": harness.TrinoTable(ordersName, M{"functionName": "OPTIMIZE"}),
	}
	operations := vocabulary(t, "trino_operations.txt")
	harness.Equal(t, len(operations), 63)
	for _, operation := range operations {
		input := harness.TrinoInput(M{"operation": operation, "resource": everything, "targetResource": everything})
		if sam.Engine("trino/allow", input).Bool() == strings.HasPrefix(operation, "Get") {
			t.Errorf("%s has the wrong answer for the metalake's owner", operation)
		}
	}
}

func TestEveryActionOfPolarisIsMapped(t *testing.T) {
	t.Parallel()
	sam := ownedBySam(t)
	actions := vocabulary(t, "polaris_actions.txt")
	harness.Equal(t, len(actions), 117)
	targets := []string{"CATALOG lake", "NAMESPACE lake/sales", ordersEntity, "SEMANTIC_MODEL lake/sales/m"}
	for _, action := range actions {
		if !slices.ContainsFunc(targets, func(target string) bool {
			return sam.EngineResponse("polaris/allow", polarisInput(action, target, ordersEntity)).JSON().Get("result.allow").Bool()
		}) {
			t.Errorf("%s is denied to the metalake's owner", action)
		}
	}
}
