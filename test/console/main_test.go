// Package console tests the console: how it is served, and its views in a real browser.
package console

import (
	"testing"

	"github.com/precept-gql/precept/test/support/browser"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestMain(m *testing.M) {
	defer browser.Stop()
	harness.Main(m)
}
