// Package accesslog keeps the access log, expires it, and posts its alerts to a webhook.
package accesslog

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log/slog"
	"regexp"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
)

// An Entry is one access decision.
type Entry struct {
	Time      time.Time    `json:"time"`
	User      string       `json:"user"`
	AskedBy   string       `json:"askedBy"`
	Operation authz.Action `json:"operation"`
	Object    string       `json:"object"` // its full name
	Allowed   bool         `json:"allowed"`
	Violated  bool         `json:"violated"`
	Alert     bool         `json:"alert"`
	Policies  []string     `json:"policies"` // their names; never nil after reading
	Detail    *string      `json:"detail"`
	Revision  int64        `json:"revision"`

	// Position is set by Read, which goes on from it when given it as before.
	Position string `json:"-"`
}

// Config sets up a Log. Its zero value keeps entries for good and posts no alerts.
type Config struct {
	Retention  time.Duration // 0 keeps entries for good
	WebhookURL string

	// KiBPerSecond is how fast the decisions about one user may fill the log, or 0 for no limit.
	KiBPerSecond uint32

	// WebhookSecret is "whsec_" and the signing key in base64, or else the key itself.
	WebhookSecret []byte

	Now func() time.Time // time.Now if nil
	Log *slog.Logger     // slog.Default() if nil
}

// A Log is the access log of every metalake in a store: the decisions that a policy asked to have
// recorded. An entry is stored before Record returns, and kept until its retention ends. Alerts
// are also posted to a webhook, in the background. It is safe for concurrent use.
type Log struct {
	store      store.Log
	retention  time.Duration
	sweepEvery time.Duration
	now        func() time.Time
	logger     *slog.Logger
	quota      *quota  // nil for no limit
	alerts     *outbox // nil without a webhook
}

// New checks c and starts nothing; see Run. No error shows the secret or the URL.
func New(s store.Store, c Config) (*Log, error) {
	if c.Retention < 0 {
		return nil, fmt.Errorf("the access log's retention is %v; give a positive duration, or 0 to keep entries for good", c.Retention)
	}
	l := &Log{
		store:      s,
		retention:  c.Retention,
		sweepEvery: min(max(c.Retention, minSweepInterval), maxSweepInterval),
		now:        c.Now,
		logger:     cmp.Or(c.Log, slog.Default()),
	}
	if l.now == nil {
		l.now = time.Now
	}
	if c.KiBPerSecond > 0 {
		l.quota = newQuota(c.KiBPerSecond)
	}
	if c.WebhookURL != "" {
		hook, err := newWebhook(c.WebhookURL, c.WebhookSecret)
		if err != nil {
			return nil, err
		}
		l.alerts = newOutbox(hook, l.logger)
	}
	return l, nil
}

// Record stores entries durably, in one command. It then queues those marked Alert
// for the webhook, and never waits for it. An entry without a time gets the present.
func (l *Log) Record(ctx context.Context, metalake *catalog.Metalake, entries []Entry) error {
	now := l.now()
	stored := make([]store.LogEntry, len(entries))
	var alerts []alert
	sizes := map[author]int{}
	for i, entry := range entries {
		if entry.Time.IsZero() {
			entry.Time = now
		}
		entry.Time = entry.Time.UTC()
		if entry.Policies == nil {
			entry.Policies = []string{}
		}
		value, err := json.Marshal(entry)
		if err != nil {
			return fmt.Errorf("encode an access log entry: %w", err)
		}
		sizes[author{askedBy: entry.AskedBy, user: entry.User}] += len(value)
		// These ids rise within a process, which orders the entries of one instant.
		id := uuid.Must(uuid.NewV7())
		position := store.LogPosition(entry.Time, hex.EncodeToString(id[:]))
		stored[i] = store.LogEntry{MetalakeID: string(metalake.ID), Position: position, Value: value}
		if entry.Alert && l.alerts != nil {
			alerts = append(alerts, alert{id: "msg_" + position, metalake: metalake.Name, time: entry.Time, entry: value})
		}
	}
	if l.quota != nil {
		if err := l.quota.spend(now, sizes); err != nil {
			return err
		}
	}
	if err := l.store.AppendLog(ctx, stored); err != nil {
		return fmt.Errorf("write the access log: %w", err)
	}
	for _, a := range alerts {
		l.alerts.add(a)
	}
	return nil
}

var positionPattern = regexp.MustCompile(`^[0-9a-f]{48}$`)

// A Filter narrows a read of the log. An entry passes if it has each part that is set.
type Filter struct {
	User, Object *string
	Since        *time.Time // the entry is not older
	Until        *time.Time // the entry is older
	Violated     *bool
}

// Read returns up to limit entries that pass a filter, newest first; of one instant, the last
// recorded comes first. before is empty, or the Position of the entry to go on from. Fewer
// than limit means that there are no more. None is past retention, deleted yet or not.
func (l *Log) Read(ctx context.Context, metalake catalog.ID, filter Filter, before string, limit int) ([]Entry, error) {
	if before != "" && !positionPattern.MatchString(before) {
		return nil, catalog.Errorf(catalog.BadInput, "%.64q is not a position in the access log; use a cursor from an earlier page", before)
	}
	if limit <= 0 {
		return nil, nil
	}
	if filter.Until != nil {
		until := store.LogPosition(*filter.Until, "")
		before = min(cmp.Or(before, until), until)
	}
	indexed := store.LogFilter{User: filter.User, Object: filter.Object, Violated: filter.Violated}
	stored, err := l.store.ReadLog(ctx, string(metalake), store.LogQuery{Before: before, Limit: limit, Filter: indexed})
	if err != nil {
		return nil, fmt.Errorf("read the access log: %w", err)
	}

	oldest := store.LogPosition(l.horizon(), "")
	if filter.Since != nil {
		oldest = max(oldest, store.LogPosition(*filter.Since, ""))
	}
	entries := make([]Entry, 0, len(stored))
	for _, found := range stored {
		if found.Position < oldest {
			break
		}
		entry := Entry{Position: found.Position}
		if err := json.Unmarshal(found.Value, &entry); err != nil {
			return nil, fmt.Errorf("decode access log entry %s: %w", found.Position, err)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// Run deletes expired entries and delivers alerts until ctx ends, and then tries for
// a few seconds to deliver what is queued. Call it once, and end it after the last Record.
func (l *Log) Run(ctx context.Context) {
	var running sync.WaitGroup
	if l.retention > 0 {
		running.Go(func() { l.expire(ctx) })
	}
	if l.alerts != nil {
		running.Go(func() { l.alerts.run(ctx) })
	}
	<-ctx.Done()
	running.Wait()
}
