package query

import (
	"context"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
)

// An EncryptionCheck is the verdict on creating an Iceberg table.
type EncryptionCheck struct {
	Allowed, Compliant bool
	Reason             *string
	Policy             *Policy
}

// CheckEncryption judges a table that need not exist, for a caller who may create or see it, or
// evaluate access. One that is hidden is judged as if it did not exist.
func (s *Session) CheckEncryption(ctx context.Context, metalake, table string, key *catalog.KmsKey) (*EncryptionCheck, error) {
	path, err := catalog.Ref{Type: catalog.Table, FullName: table}.Path()
	if err != nil {
		return nil, err
	}
	if err := key.Check(); err != nil {
		return nil, err
	}
	l, err := s.lake(ctx, metalake)
	if l == nil {
		return nil, err
	}
	nodes, err := l.view.Resolve(ctx, []catalog.Path{path})
	if err != nil {
		return nil, err
	}
	node := nodes[0]
	if !l.subject.OnObject(node).Visible() && !l.subject.OnMetalake().May(authz.Evaluate) {
		node = &catalog.Node{Parent: node.Parent, Type: catalog.Table, Name: path.Parts[len(path.Parts)-1]}
		if !l.subject.OnObject(node).May(authz.Create) {
			return nil, nil
		}
	}
	if !node.Catalog().Registered() {
		return nil, nil
	}
	scope, err := l.view.Scope(ctx, node)
	if err != nil {
		return nil, err
	}
	verdict := scope.CheckEncryption(node, key, l.subject.Reads)
	return &EncryptionCheck{
		Allowed:   verdict.Allowed,
		Compliant: verdict.Compliant,
		Reason:    verdict.Reason,
		Policy:    l.policy(verdict.Policy),
	}, nil
}
