package guard

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/test/support/harness"
)

// A site is a furnished server, and the requests that walk it.
type site struct {
	store store.Store
	owner *harness.Caller
	walk  []request
}

func newSite(t *testing.T) *site {
	t.Helper()
	opened := harness.Embedded(t)
	return &site{store: opened, owner: furnish(t, harness.Start(t, harness.On(opened), withPrefix))}
}

func walkedSite(t *testing.T, served types) *site {
	t.Helper()
	s := newSite(t)
	s.walk = requests(t, served, s.owner, nil)
	return s
}

// revisions gives each metalake's revision, which every change raises.
func (s *site) revisions(t *testing.T) map[string]int64 {
	t.Helper()
	heads, err := s.store.Heads(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	revisions := map[string]int64{}
	for _, head := range heads {
		revisions[head.Name] = head.Revision
	}
	return revisions
}

// walkInVain sends every request from a caller who must read no secret, change nothing, and meet no error but these.
func (s *site) walkInVain(t *testing.T, caller *harness.Caller, codes []catalog.Code, check func(request, gjson.Result)) {
	t.Helper()
	before := s.revisions(t)
	for _, r := range s.walk {
		answer := r.send(caller)
		if strings.Contains(answer.Get("data").Raw, secret) {
			t.Errorf("%s tells a secret: %s", r.field, answer.Raw)
		}
		if (r.mutates() || r.subscribes()) && (!answer.Get("errors").Exists() || answer.Get("data.*").Type != gjson.Null) {
			t.Errorf("%s was not refused: %s", r.field, answer.Raw)
		}
		for _, code := range harness.Strings(answer.Get("errors.#.extensions.code")) {
			if !slices.Contains(codes, catalog.Code(code)) {
				t.Errorf("%s fails with another code than %v: %s", r.field, codes, answer.Raw)
			}
		}
		check(r, answer)
	}
	harness.Equal(t, s.revisions(t), before)
}

var refusals = []catalog.Code{catalog.NotFound, catalog.Forbidden}

func TestWithoutATokenOnlyTheSchemaAnswers(t *testing.T) {
	t.Parallel()
	s := walkedSite(t, introspect(t))
	s.walkInVain(t, s.owner.WithToken(""), []catalog.Code{catalog.Unauthenticated}, func(r request, answer gjson.Result) {
		refused := answer.Get("errors").Exists() && answer.Get("data.*").Type == gjson.Null
		if refused == (r.field == "Query._service") {
			t.Errorf("%s gives %s", r.field, answer.Raw)
		}
	})
}

func TestStrangerIsAnsweredAsByAnEmptyServer(t *testing.T) {
	t.Parallel()
	s := walkedSite(t, introspect(t))
	elsewhere := harness.Start(t).Caller(t, lake, "stranger", "visitors")
	s.walkInVain(t, s.owner.As("stranger", "visitors"), refusals, func(r request, answer gjson.Result) {
		if empty := r.send(elsewhere); answer.Raw != empty.Raw {
			t.Errorf("%s gives\n%s\nwhere an empty server gives\n%s", r.field, answer.Raw, empty.Raw)
		}
	})
}

// A stranger is stopped at the root fields. A member gets past some, and so tries the fields below them.
func TestMemberWithoutGrantsReadsNoSecretAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := walkedSite(t, introspect(t))
	reached := map[string]bool{}
	s.walkInVain(t, s.owner.As(insider), refusals, func(_ request, answer gjson.Result) { noteFields(reached, answer.Get("data")) })
	if !reached["Metalake.roles"] {
		t.Error("the member never got into the metalake")
	}
}

func TestOwnerOfAnotherMetalakeReadsNoSecretAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := walkedSite(t, introspect(t))
	s.owner.Server.NewLake(t).Give("METALAKE", "neighbour")
	reached := map[string]bool{}
	s.walkInVain(t, s.owner.As("neighbour"), refusals, func(_ request, answer gjson.Result) { noteFields(reached, answer.Get("data")) })
	if !reached["Metalake.roles"] {
		t.Error("the neighbour never got into their own metalake")
	}
}

func TestStreamingTransportsRefuseWhatHTTPRefuses(t *testing.T) {
	t.Parallel()
	s := walkedSite(t, introspect(t))
	for _, caller := range []*harness.Caller{s.owner.WithToken(""), s.owner.As(insider)} {
		s.walkInVain(t, caller, append(refusals, catalog.Unauthenticated), func(r request, answer gjson.Result) {
			for name, open := range harness.Transports {
				stream := open(caller, r.document, r.variables)
				if streamed := stream.Next(); !slices.Equal(outcomeOf(streamed), outcomeOf(answer)) {
					t.Errorf("over %s, %s gives\n%s\ninstead of\n%s", name, r.field, streamed.Raw, answer.Raw)
				}
				stream.Close()
			}
		})
	}
}

// The walks above mean something only if the same requests, from the owner, read and change everything.
func TestOwnersWalkReachesEveryField(t *testing.T) {
	t.Parallel()
	served := introspect(t)
	shared := walkedSite(t, served)
	reached := map[string]bool{}
	for _, r := range shared.walk {
		s := shared
		if r.mutates() {
			s = newSite(t)
		}
		before := s.revisions(t)
		answer := r.send(s.owner)
		if root := answer.Get("data.*"); answer.Get("errors").Exists() || root.Type == gjson.Null || root.Raw == "[null]" {
			t.Errorf("%s with %v gives the owner %.2000s\nsee `samples` in sample_test.go", r.field, r.variables, answer.Raw)
		} else if changed := !maps.Equal(s.revisions(t), before); changed != r.mutates() {
			t.Errorf("%s with %v changed something: %t; see `samples` in sample_test.go", r.field, r.variables, changed)
		}
		noteFields(reached, answer.Get("data"))
	}

	unused := maps.Clone(samples)
	for _, object := range slices.Sorted(maps.Keys(served)) {
		for _, field := range served[object].Fields {
			name := object + "." + field.Name
			delete(unused, name)
			if served[object].Kind == "OBJECT" && !reached[name] {
				t.Errorf("the walk never found a value for %s: give it one in `furnish` or `samples`, in sample_test.go", name)
			}
		}
	}
	for name := range unused {
		t.Errorf("there is a sample for %s, which is not served", name)
	}
}
