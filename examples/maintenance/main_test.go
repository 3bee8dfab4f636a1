package main

import (
	"context"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

var compaction = harness.M{"content": harness.M{"icebergCompaction": harness.M{}}}

// start runs the program as a caller, and returns what it prints and how it ends.
func start(t *testing.T, address string, caller *harness.Caller) (*harness.Output, <-chan error) {
	t.Helper()
	out, ended := new(harness.Output), make(chan error, 1)
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		defer close(ended)
		ended <- (&follower{client: client{address, caller.Token}, metalake: caller.Metalake, out: out, log: t.Output()}).run(ctx)
	}()
	t.Cleanup(func() {
		stop()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return out, ended
}

func TestFollowsTheTablesThroughChangesAndABrokenConnection(t *testing.T) {
	admin := harness.Start(t).NewLake(t)
	admin.Register("TABLE lake.sales.orders", "TABLE lake.sales.refunds", "TABLE lake.hr.staff")
	admin.CreatePolicy("nightly", compaction)
	admin.CreatePolicy("hourly", compaction)
	admin.Attach("SCHEMA lake.sales", "nightly")
	admin.Attach("TABLE lake.sales.orders", "hourly")
	role := admin.Allow("service", "METALAKE", "VIEW_AUDIT")

	target, _ := url.Parse(admin.Server.URL)
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
	t.Cleanup(proxy.Close)
	out, ended := start(t, proxy.URL, admin.As("service"))
	want := ""
	prints := func(lines ...string) {
		t.Helper()
		want += strings.Join(lines, "\n") + "\n"
		harness.Eventually(t, "it prints "+lines[0], func() bool { return len(out.String()) >= len(want) })
		harness.Equal(t, out.String(), want)
	}
	prints("tables to compact at revision 9: 2", `+ "lake.sales.orders" under "hourly", version 1`, `+ "lake.sales.refunds" under "nightly", version 1`)

	admin.Mutate("updatePolicy", harness.M{"name": "hourly", "enabled": false})
	prints(`revision 10: updatePolicy by "admin"`, `~ "lake.sales.orders" under "nightly", version 1`)
	admin.Rename("TABLE lake.sales.refunds", "lake.hr.refunds")
	prints(`revision 11: renameMetadataObject by "admin"`, `- "lake.sales.refunds"`)

	proxy.CloseClientConnections()
	admin.CreateTag("cold")
	admin.CreateTag("hot")
	prints(`revision 12: createMetadataTag by "admin"`, `revision 13: createMetadataTag by "admin"`)
	admin.Register("TABLE lake.sales.returns")
	prints(`revision 14: registerMetadataObjects by "admin"`, `+ "lake.sales.returns" under "nightly", version 1`)

	admin.Mutate("revokePrivileges", harness.M{"role": role, "grants": harness.M{"on": harness.Securable("METALAKE"), "privileges": "VIEW_AUDIT"}})
	harness.Holds(t, (<-ended).Error(), "FORBIDDEN", "VIEW_AUDIT")
	harness.Equal(t, out.String(), want)
}

func TestFindsTablesBeyondTheFirstPage(t *testing.T) {
	admin := harness.Start(t).NewLake(t)
	admin.RegisterTables("lake", 1001)
	admin.CreatePolicy("nightly", compaction)
	admin.Attach("CATALOG lake", "nightly")
	taken, err := takeSurvey(t.Context(), client{admin.Server.URL, admin.Token}, admin.Metalake)
	if err != nil {
		t.Fatal(err)
	}
	harness.Equal(t, len(taken.tables), 1001)
}

func TestStopsAtARefusalThatWouldOnlyRepeat(t *testing.T) {
	admin := harness.Start(t).NewLake(t)
	for code, caller := range map[string]*harness.Caller{"UNAUTHENTICATED": admin.WithToken("forged"), "NOT_FOUND": admin.As("stranger")} {
		_, ended := start(t, admin.Server.URL, caller)
		harness.Holds(t, (<-ended).Error(), code)
	}
}
