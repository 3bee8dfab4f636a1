package access

import (
	"context"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/protection"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// A refusal is an action that the subject's rights do not permit.
type refusal struct {
	rights rights.Rights
	action authz.Action
	ofMove bool // the action is creating the destination
}

// checkPrivileges returns what the subject lacks for the request, or nil. No policy is evaluated for what it refuses.
func checkPrivileges(ctx context.Context, view *loaders.View, d *Decision) (*refusal, error) {
	onObject := d.Subject.OnObject(d.Object)
	if !d.PoliciesOnly && !onObject.May(d.Operation) {
		return &refusal{rights: onObject, action: d.Operation}, nil
	}

	renamed, err := renamedObject(ctx, view, d)
	if err != nil {
		return nil, err
	}
	if renamed != nil && !d.Path.Beside(*d.Destination) {
		onDestination := d.Subject.OnObject(renamed)
		if !onDestination.May(authz.Create) {
			return &refusal{rights: onDestination, action: authz.Create, ofMove: true}, nil
		}
	}

	stopped, err := protectionStops(ctx, view, d, renamed)
	if err != nil || !stopped {
		return nil, err
	}
	return &refusal{rights: d.Subject.OnProtection(d.Object), action: protection.Lacked(d.Subject.Subject, d.Object)}, nil
}

// renamedObject returns the object as it would be after a rename, or nil if the request has no destination.
func renamedObject(ctx context.Context, view *loaders.View, d *Decision) (*catalog.Node, error) {
	if d.Destination == nil {
		return nil, nil
	}
	there, err := view.Resolve(ctx, []catalog.Path{*d.Destination})
	if err != nil {
		return nil, err
	}
	return &catalog.Node{Parent: there[0].Parent, Type: d.Object.Type, Name: there[0].Name}, nil
}

// protectionStops reports whether the request could lift a filter or a mask that hangs on a name.
func protectionStops(ctx context.Context, view *loaders.View, d *Decision, renamed *catalog.Node) (bool, error) {
	subject := d.Subject.Subject
	switch {
	case d.AnyTable:
		return protection.StopsAnyTable(ctx, view, subject, d.Object)
	case d.AnyColumn:
		return protection.StopsAnyColumn(ctx, view, subject, d.Object)
	case d.Operation == authz.Rename:
		stopped, err := protection.Stops(ctx, view, subject, d.Object, renamed)
		if err != nil || stopped || renamed == nil || !d.AnyName {
			return stopped, err
		}
		return protection.StopsAnyName(ctx, view, subject, renamed)
	case d.AnyName:
		return protection.StopsAnyName(ctx, view, subject, d.Object)
	}
	return false, nil
}
