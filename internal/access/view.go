package access

import (
	"context"
	"fmt"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// Behind is what an untrusted view reads. A view shows what its tables hide, so it may
// be read only if all of that is known, and none of it is restricted for the subject.
type Behind struct {
	Unknown    bool        // not all that it reads is known
	Restricted *Decision   // the first that is restricted, or nil
	Reads      []*Decision // all that was evaluated, for the access log
}

// LookBehindViews sets Behind on the allowed reads of untrusted views. Engines that apply policies to a view's tables need not call it.
func LookBehindViews(ctx context.Context, view *loaders.View, decisions []*Decision) error {
	for _, d := range decisions {
		if d.Operation != authz.Read || !d.Allowed() || !isUntrustedView(d.Object) {
			continue
		}
		d.Behind = &Behind{}
		if err := d.lookBehind(ctx, view); err != nil {
			return err
		}
	}
	return nil
}

func isUntrustedView(node *catalog.Node) bool {
	return node.Type == catalog.View && node.Registered() && !node.Object.Trusted
}

// lookBehind goes through the views a level at a time, and stops at the first restriction.
func (d *Decision) lookBehind(ctx context.Context, view *loaders.View) error {
	seen := map[catalog.ID]bool{d.Object.ID(): true}
	for views := []*catalog.Node{d.Object}; len(views) > 0 && d.Behind.Restricted == nil; {
		var ids []catalog.ID
		for _, node := range views {
			d.Behind.Unknown = d.Behind.Unknown || node.Object.DependsOn == nil || node.Missing() || node.Object.Ambiguous
			for _, id := range node.Object.DependsOn {
				if !seen[id] {
					seen[id] = true
					ids = append(ids, id)
				}
			}
		}
		reads, err := d.readsOf(ctx, view, ids)
		if err != nil {
			return err
		}
		views = nil
		for _, read := range reads {
			if d.Behind.Restricted == nil && (!read.Allowed() || read.Restricted()) {
				d.Behind.Restricted = read
			}
			if isUntrustedView(read.Object) {
				views = append(views, read.Object)
			}
		}
		d.Behind.Reads = append(d.Behind.Reads, reads...)
	}
	return nil
}

// readsOf asks the policies about the whole of each table. Privileges on them do not count, as a view is how one shares a part.
func (d *Decision) readsOf(ctx context.Context, view *loaders.View, ids []catalog.ID) ([]*Decision, error) {
	nodes, err := view.Nodes(ctx, ids)
	if err != nil {
		return nil, err
	}
	var requests []Request
	for _, node := range nodes {
		if node == nil {
			d.Behind.Unknown = true
			continue
		}
		requests = append(requests, Request{
			Operation:    authz.Read,
			Path:         node.Path(),
			Context:      d.Context,
			Now:          d.Now,
			Dialect:      d.Dialect,
			PoliciesOnly: true,
		})
	}
	return Decide(ctx, view, d.Subject, requests)
}

// RestrictionBehind says that a view reads something restricted, as far as an asker may know. It is nil if it does not.
func (d *Decision) RestrictionBehind(asker *rights.Subject) *string {
	if d.Behind == nil || d.Behind.Restricted == nil {
		return nil
	}
	what := "something that is"
	if d.Behind.Restricted.KnownTo(asker) {
		what = d.Behind.Restricted.Object.String() + ", which is"
	}
	return new(fmt.Sprintf("%s reads %s restricted for %s, and the view is not trusted", d.PathFor(asker), what, d.Subject.Name))
}
