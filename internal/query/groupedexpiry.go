package query

import (
	"context"
	"time"

	"github.com/precept-gql/precept/internal/access"
)

// maxFutures is how many of a subject's expiries are looked at. Every answer ends with the next one.
const maxFutures = 4

// A future is a subject as they will be once some of their memberships have ended.
// It is asked about too, so that only the answers which an expiry changes end with it.
type future struct {
	from    time.Time
	subject int // its index among all who are asked about; 0 if it is not
}

// withFutures returns the subjects followed by their futures, and the futures of each.
func (l *lake) withFutures(ctx context.Context, given []AccessSubjectInput, subjects []*access.Subject) ([]*access.Subject, [][]future, error) {
	futures := make([][]future, len(given))
	for i := range given {
		for _, expiry := range subjects[i].Expiries {
			if len(futures[i]) == maxFutures {
				futures[i] = append(futures[i], future{from: expiry})
				break
			}
			identity, _ := given[i].identity() // the subject was made from it
			later, err := (&lake{service: l.service, view: l.view, now: expiry}).otherSubject(ctx, identity)
			if err != nil {
				return nil, nil, err
			}
			futures[i] = append(futures[i], future{from: expiry, subject: len(subjects)})
			subjects = append(subjects, later)
		}
	}
	return subjects, futures, nil
}

// endWithMemberships takes the answers of the subjects and of their futures. It returns
// those of the subjects, each valid no longer than until the first future that gets another.
func (g *GroupedAccess) endWithMemberships(ctx context.Context, all []int) (_ []int, err error) {
	for i, futures := range g.futures {
		for _, later := range futures {
			if later.subject != 0 && all[later.subject] == all[i] {
				continue
			}
			answer := *g.Answers[all[i]]
			if answer.ValidUntil == nil || later.from.Before(*answer.ValidUntil) {
				answer.ValidUntil = &later.from
			}
			all[i], err = g.indexOf(ctx, &answer)
			if err != nil {
				return nil, err
			}
			break
		}
	}
	return all[:len(g.futures)], nil
}
