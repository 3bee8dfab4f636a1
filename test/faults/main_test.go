// Package faults tests what holds while servers and databases are killed, all on loopback.
package faults

import (
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type M = harness.M
