package federation_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestTypesGeneratedFromIntrospectionFitARealAnswer(t *testing.T) {
	t.Parallel()
	const document = `query Orders($m: String!) {
		metadataObject(metalake: $m, type: TABLE, fullName: "lake.sales.orders") {
			audit { createTime }
			effectivePolicies { name inherited policy { version content { __typename ... on CustomPolicyContent { customRules } } } }
		}
		metalake(name: $m) { revision }
	}`
	server, folder := harness.Start(t), t.TempDir()
	types := script(t, "codegen.js", M{"url": server.URL + "/graphql", "document": document, "folder": folder})
	harness.Holds(t, types.String(), "export type Policy =", "export enum MetadataObjectType", "export type CreatePolicyInput =")

	compile := func(data string) harness.Outcome {
		source := filepath.Join(folder, "answer.ts")
		if err := os.WriteFile(source, fmt.Appendf(nil, "export const data: import('./types').OrdersQuery = %s;", data), 0o600); err != nil {
			t.Fatal(err)
		}
		tsc := node(t, filepath.Join(example(t), "node_modules", "typescript", "bin", "tsc"), "--strict", "--noEmit", "--lib", "es5", source)
		tsc.Dir = folder // away from the type packages that tsc would load unasked
		return harness.Finish(t, tsc)
	}
	data := lakehouse(t, server).Raw(document, nil).Get("data").Raw
	compile(data).Succeeded(t)
	harness.Holds(t, compile(strings.Replace(data, `"inherited":true`, `"inherited":"yes"`, 1)).Stdout, "'string' is not assignable")
}
