package query

import (
	"context"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/accesslog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/loaders"
)

// An AccessLogFilter narrows the access log.
type AccessLogFilter = accesslog.Filter

// An AccessLogConnection is a page of the access log.
type AccessLogConnection = Page[*accesslog.Entry]

// An AccessLogEdge is one of a page of the access log.
type AccessLogEdge = Edge[*accesslog.Entry]

// AccessLog lists the logged decisions that pass the filter, newest first.
func (m *Metalake) AccessLog(ctx context.Context, filter *AccessLogFilter, first int, after *string) (*AccessLogConnection, error) {
	if err := Require(m, authz.Audit); err != nil {
		return nil, err
	}
	if filter == nil {
		filter = &AccessLogFilter{}
	}
	position := func(entry *accesslog.Entry) string { return entry.Position }
	walk := func(ctx context.Context, after string, expected int, visit visitor[*accesslog.Entry]) error {
		ctx, forget := memory.Scratch(ctx)
		defer forget()
		for size := loaders.NextChunk(0, expected); ; size = loaders.NextChunk(size, expected) {
			entries, err := m.lake.service.Audit.Read(ctx, m.ID, *filter, after, size)
			if err != nil {
				return err
			}
			for i := range entries {
				if !visit(&entries[i], true) {
					return nil
				}
			}
			if len(entries) < size {
				return nil
			}
			after = entries[size-1].Position
			forget()
		}
	}
	return listing[*accesslog.Entry]{name: "access", position: position, walk: walk}.page(ctx, first, after)
}
