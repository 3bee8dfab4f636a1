package guard

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/shape"
)

// The schema has all of the contract, and may add to it as long as a request written for the contract stays valid.
func TestServedSchemaKeepsToTheContract(t *testing.T) {
	text, err := os.ReadFile(harness.OutsideData(t, filepath.Join("..", "design", "api.graphql")))
	if err != nil {
		t.Fatal(err)
	}
	contract := shape.OfSDL(t, string(text))
	served := shape.OfSDL(t, harness.Start(t).Caller(t, "", "anyone").Query("{ _service { sdl } }", nil).Get("sdl").String())

	difference := shape.Compare(contract, served)
	for _, broken := range difference.Breaks {
		t.Error(broken)
	}
	for _, name := range difference.Widened {
		t.Errorf("%s is %s, and the contract has %s", name, served[name].Text, contract[name].Text)
	}
	for _, name := range difference.Added {
		if _, promised := contract[served[name].Parent]; promised && served[name].Text == shape.Trait {
			t.Errorf("%s, which the contract does not have", name)
		}
	}
	t.Logf("served beyond the contract's %d names: %s", len(contract), strings.Join(difference.Added, " "))
}
