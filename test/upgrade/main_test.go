// Package upgrade tests that what earlier versions stored and offered still works.
package upgrade

import (
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
