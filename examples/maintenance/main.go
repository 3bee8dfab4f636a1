// Maintenance lists the tables that are under a compaction policy, and follows Precept's
// change feed to keep that list current. It uses only the GraphQL API.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"
)

const feedSubscription = `subscription($metalake: String!, $after: BigInt, $stamp: String) {
  metalakeChanged(metalake: $metalake, afterRevision: $after, afterStamp: $stamp) { revision stamp author mutation }
}`

type event struct {
	MetalakeChanged struct {
		Revision                int64 `json:",string"`
		Stamp, Author, Mutation string
	}
}

const firstPause, longestPause = 250 * time.Millisecond, 15 * time.Second

func main() {
	url := flag.String("url", cmp.Or(os.Getenv("PRECEPT_URL"), "http://127.0.0.1:8090"), "the `address` of Precept")
	metalake := flag.String("metalake", os.Getenv("PRECEPT_METALAKE"), "the `name` of the metalake")
	flag.Parse()
	token := os.Getenv("PRECEPT_TOKEN")
	if token == "" || *metalake == "" {
		fmt.Fprintln(os.Stderr, "set PRECEPT_TOKEN, and name a metalake with -metalake or PRECEPT_METALAKE")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := (&follower{client: client{*url, token}, metalake: *metalake, out: os.Stdout, log: os.Stderr}).run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type follower struct {
	client   client
	metalake string
	out, log io.Writer

	known survey
	last  int64  // the last revision that was handled
	stamp string // of that revision, so that the server can tell when a restore has replaced it
}

// run follows the feed until ctx ends, or the server refuses in a way that trying again would not mend.
func (f *follower) run(ctx context.Context) error {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		began := time.Now()
		err := f.follow(ctx)
		if refused, ok := errors.AsType[*refusal](err); ok && refused.Extensions.Code == "CONFLICT" {
			f.known.metalakeID = "" // the record has been rewritten, so the last revision means nothing
		} else if ok && refused.Extensions.Code != "UNAVAILABLE" {
			return err
		}
		if time.Since(began) > longestPause {
			pause = firstPause
		}
		if ctx.Err() == nil {
			fmt.Fprintf(f.log, "%v; trying again in %s\n", err, pause)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
	}
}

// follow runs one connection to the feed.
func (f *follower) follow(ctx context.Context) error {
	newest, err := takeSurvey(ctx, f.client, f.metalake)
	if err != nil {
		return err
	}
	if newest.metalakeID != f.known.metalakeID {
		f.last = newest.revision
		f.stamp = newest.stamp
		fmt.Fprintf(f.out, "tables to compact at revision %d: %d\n", newest.revision, len(newest.tables))
		f.adopt(newest)
	}
	from := variables{Metalake: f.metalake, After: f.last, Stamp: f.stamp}
	return subscribe(ctx, f.client, feedSubscription, from, func(e event) (err error) {
		change := e.MetalakeChanged
		// A tag, a rename or a grant can move a table too, so any change is a reason to look. One survey covers a whole burst.
		if change.Revision > newest.revision {
			if newest, err = takeSurvey(ctx, f.client, f.metalake); err != nil {
				return err
			}
		}
		f.last = change.Revision
		f.stamp = change.Stamp
		fmt.Fprintf(f.out, "revision %d: %s by %q\n", change.Revision, change.Mutation, change.Author)
		// Waiting for the survey's own revision puts effects after their causes. It also
		// keeps the loss of the right to see tables from being taken for their leaving.
		if change.Revision == newest.revision {
			f.adopt(newest)
		}
		return nil
	})
}

func (f *follower) adopt(taken survey) {
	taken.printSince(f.out, f.known)
	f.known = taken
}
