package console

import (
	"fmt"
	"testing"

	"github.com/precept-gql/precept/test/harness"
)

// leaveAsAnswerArrives has the user go to another view just as the page gets the next answer that holds a text.
// The URL has then changed, but the page has not been told yet.
func (v visit) leaveAsAnswerArrives(answer, view string) (fragment string) {
	v.t.Helper()
	fragment = "#/" + v.caller.Metalake + "/" + view
	v.Eval(fmt.Sprintf(`{
		const read = Response.prototype.text;
		Response.prototype.text = async function () {
			const text = await read.call(this);
			if (text.includes(%q)) {
				Response.prototype.text = read;
				location.hash = %q;
			}
			return text;
		};
	}`, answer, fragment))
	return fragment
}

func TestAViewThatLoadsLateLeavesTheNextURLAlone(t *testing.T) {
	v := signIn(t, newLake(t))
	for _, link := range []string{"Policies", "Access log"} {
		v.open("tags")
		want := v.leaveAsAnswerArrives("callerPrivileges", "policies?new=1")
		v.Click(link)
		v.See("Policy name")
		harness.Equal(t, v.Eval("location.hash"), want)
	}
}

func TestAFormThatIsAnsweredLateLeavesTheNextURLAlone(t *testing.T) {
	admin := newLake(t)
	v := signIn(t, admin)
	v.open("policies", "?new=1")
	v.Fill("Policy name", "p")
	v.Choose("Policy type", "Iceberg compaction")
	want := v.leaveAsAnswerArrives("createPolicy", "roles")
	v.Click("Create policy")
	v.See("There is no role")
	harness.Equal(t, v.Eval("location.hash"), want)
	harness.Is(t, admin.Policy("p", "name"), `{"name": "p"}`)
}
