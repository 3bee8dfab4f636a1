package catalog

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPatternMatchesAsItsRegularExpressionDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			text, name := rapid.StringMatching(`[aé*?]{1,6}`).Draw(t, "pattern"), rapid.StringMatching(`[aé*]{1,6}`).Draw(t, "name")
			want := regexp.MustCompile("^" + strings.NewReplacer("*", ".*", "?", ".").Replace(text) + "$").MatchString(name)
			if got := NewPatterns([]string{strings.ToUpper(text)}).Match(name); got != want {
				t.Fatalf("got %v", got)
			}
		}
	})
}
