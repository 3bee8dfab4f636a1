package query

import (
	"fmt"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/rights"
)

// A Guarded value knows the caller's rights on it, so that the rule of each of its fields can be checked.
type Guarded interface {
	fmt.Stringer
	Rights() rights.Rights
}

// Require returns a refusal unless the caller may do the action to the value.
func Require(value Guarded, action authz.Action) error {
	if r := value.Rights(); !r.May(action) {
		return r.Refusal(action, value.String())
	}
	return nil
}
