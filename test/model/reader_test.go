package model

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

// A reader asks the server what one user can see, and compares that with the model.
type reader struct {
	*round
	as     subject
	caller *harness.Caller
}

func (r *round) reader(u user) reader { return reader{r, subject{r.world, u}, r.callers[u.name]} }

func (r reader) compare() {
	r.compareObjectEntities()
	r.compareObjectLookUps()
	r.compareObjectLists()
	r.compareSearch()
	r.compareFilters()
	r.compareGrants()
	r.comparePolicies()
	r.comparePolicyLists()
	r.compareTags()
	r.compareMetalake()
	r.checkListsAgainstEachOther()
}

// agree fails the test unless an answer is the JSON form of what the model expects.
func agree[V any](r reader, question string, got gjson.Result, want V) {
	r.t.Helper()
	encoded, err := json.Marshal(want)
	if err != nil {
		r.t.Fatal(err)
	}
	if expected := gjson.ParseBytes(encoded).Value(); !reflect.DeepEqual(expected, got.Value()) {
		r.t.Fatalf("%s asks for %s (-model +server):\n%s", r.as.name, question, cmp.Diff(expected, got.Value()))
	}
}

// agreeInAnyOrder is agree for a list whose order is free.
func (r reader) agreeInAnyOrder(question string, got, want []string) {
	r.t.Helper()
	r.agreeInOrder(question, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func (r reader) agreeInOrder(question string, got, want []string) {
	r.t.Helper()
	if !slices.Equal(got, want) {
		r.t.Fatalf("%s asks for %s (-model +server):\n%s", r.as.name, question, cmp.Diff(want, got))
	}
}

func (r reader) entities(keys []harness.M, selection string) []gjson.Result {
	r.t.Helper()
	found := r.caller.Query("query($keys: [_Any!]!) { _entities(representations: $keys) { "+selection+" } }", harness.M{"keys": keys}).Array()
	harness.Equal(r.t, len(found), len(keys))
	return found
}

// pages reads a whole list, of which the model expects so many items, in up to three pages. The document has PAGE
// in place of the paging arguments and ITEMS in place of the selection, and below its root field gives the way the alias `in`.
func (r reader) pages(document string, variables harness.M, selection string, expected int) []gjson.Result {
	r.t.Helper()
	size := expected/3 + 1 + r.IntN(expected/2+1)
	paging := fmt.Sprintf("first: %d", size)
	var nodes []gjson.Result
	for {
		fill := strings.NewReplacer("PAGE", paging, "ITEMS", "totalCount pageInfo { hasNextPage endCursor } nodes { "+selection+" }")
		page := r.caller.Query(fill.Replace(document), variables)
		for page.Get("in").Exists() {
			page = page.Get("in")
		}
		nodes = append(nodes, page.Get("nodes").Array()...)
		more := page.Get("pageInfo.hasNextPage").Bool()
		if int(page.Get("totalCount").Int()) != expected || more != (len(nodes) < expected) || more && len(page.Get("nodes").Array()) != size {
			r.t.Fatalf("%s asks for %s\nwith %v, %s\nand after %d items of the model's %d has %s", r.as.name, document, variables, paging, len(nodes), expected, page.Raw)
		}
		if !more {
			return nodes
		}
		r.seen["further page"]++
		paging = fmt.Sprintf("first: %d, after: %s", size, page.Get("pageInfo.endCursor").Raw)
	}
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
