// Package access makes the decision: may a subject do an operation to an object, and on what terms?
//
// Decide takes a view of one revision, a Subject and some Requests, and returns a Decision for each.
// It works in three steps:
//
//  1. Privileges. Package rights puts the request to the rule table, and package protection stops a
//     rename that would lift a mask. See privileges.go.
//  2. Loading. The columns and the policies of all the requests are read together. See decide.go.
//  3. Policies. Package enforce, the one evaluator, adds filters, masks and requirements.
//
// The package does not know who is asking. Package query checks that the caller may ask about the
// subject, shows them only what they may see of a decision, and writes the access log.
package access

import (
	"time"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

// A Request is one operation on one object, which need not be registered.
type Request struct {
	Operation   authz.Action
	Path        catalog.Path
	Columns     []string      // that the operation touches; nil if none are named
	Destination *catalog.Path // of a rename, if it is known

	Context enforce.Context // what conditions read as context
	Now     time.Time
	Dialect sql.Dialect // of the filters and masks

	// The rest is for query engines, whose protocols leave things out or know better than the registry.

	ColumnTypes  []string // of Columns; they win over the registered types
	FlatSchema   bool     // the schema is one name, as in SQL, and may stand for nested levels
	AsSpelled    bool     // the schema is not looked for under its other spelling
	WholeTable   bool     // any column may be read: those in Columns, and all that are registered
	AnyColumn    bool     // any of the table's columns may be renamed or dropped
	AnyName      bool     // the last part of Destination, or else of Path, stands in for a name that is not known
	AnyTable     bool     // it stands for any table below the last part of Path that is registered
	PoliciesOnly bool     // another request covers the privileges
	Unlogged     bool     // it only supports another request, so it is neither logged nor counted
}

// NewRequest returns the request for an object and columns as a user named them, or says what is wrong with those.
func NewRequest(operation authz.Action, object catalog.Ref, columns []string) (Request, error) {
	path, err := object.Path()
	if err != nil {
		return Request{}, err
	}
	request := Request{Operation: operation, Path: path, Columns: columns}
	return request, request.checkColumns()
}

// Check refuses a request that was put together from parts, if no object could have those names.
func (r *Request) Check() error {
	if _, err := catalog.NewPath(r.Path.Type, r.Path.Parts); err != nil {
		return err
	}
	return r.checkColumns()
}

// checkColumns refuses columns that the object could not have.
func (r *Request) checkColumns() error {
	if len(r.Columns) > catalog.MaxColumns {
		return catalog.Errorf(catalog.LimitExceeded, "%d columns are more than the limit of %d for one table", len(r.Columns), catalog.MaxColumns)
	}
	if len(r.Columns) > 0 && !r.Path.Type.HasColumns() {
		return catalog.Errorf(catalog.BadInput, "%s has no columns; only a table or a view does", r.Path)
	}
	return catalog.CheckNames("column", r.Columns)
}
