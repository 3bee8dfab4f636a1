package console

import (
	"fmt"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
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
	t.Parallel()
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
	t.Parallel()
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

// hold keeps the next answer that holds a text from the page. It returns a function that waits
// for that answer, and one that hands it over.
func (v visit) hold(answer string) (arrived, release func()) {
	v.t.Helper()
	v.Eval(fmt.Sprintf(`{
		const read = Response.prototype.text;
		window.arrived = Promise.withResolvers();
		window.released = Promise.withResolvers();
		Response.prototype.text = async function () {
			const text = await read.call(this);
			if (text.includes(%q)) {
				Response.prototype.text = read;
				arrived.resolve();
				await released.promise;
			}
			return text;
		};
	}`, answer))
	return func() { v.Eval("arrived.promise") }, func() {
		v.Eval("released.resolve()")
		v.Settle()
	}
}

func TestASearchThatStartsLateLeavesTheNextURLAlone(t *testing.T) {
	t.Parallel()
	v := signIn(t, newLake(t))
	v.open("policies")
	want := "#/" + v.caller.Metalake + "/policies?new=1"
	v.Eval(fmt.Sprintf(`{
		const wait = setTimeout;
		window.setTimeout = (then, delay) => wait(() => {
			if (delay > 0) location.hash = %q;
			then();
		}, delay);
	}`, want))
	v.Fill("Search policies", "p")
	v.See("Policy name")
	harness.Equal(t, v.Eval("location.hash"), want)
}

func TestTheTreeMarksTheObjectThatWasChosenLast(t *testing.T) {
	t.Parallel()
	v := signIn(t, newLake(t))
	v.open("explore", "table", "catalog1.sales.returns")
	arrived, release := v.hold("callerOperations")
	v.Click("orders")
	arrived()
	v.Click("returns")
	v.Settle()
	release()
	harness.Equal(t, v.Text("h1"), "returns")
	harness.Equal(t, v.Text("aside [aria-current]"), "returns")
}

func TestTypingWhileAFormIsSentDoesNotChangeWhereItLeads(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreatePolicy("p")
	v := signIn(t, admin)
	rename := func(field, button, mutation string) {
		t.Helper()
		v.Fill(field, "sent")
		arrived, release := v.hold(mutation)
		v.Click(button)
		arrived()
		v.Fill(field, "typed")
		release()
		harness.Equal(t, v.Text("h1, main [role=alert]"), "sent")
	}
	v.open("policies", "p")
	rename("Policy name", "Save changes", "updatePolicy")
	v.open("tags")
	v.Click("+ Tag")
	rename("Tag name", "Create tag", "createMetadataTag")
}

// A click is lost if its link is replaced between the press and the release.
func TestTheNavigationOutlastsASaveAndAChangeOfView(t *testing.T) {
	t.Parallel()
	_, v := editingPolicy(t)
	v.Eval(`window.links = [...document.querySelectorAll("nav a")]; null`)
	v.Click("Save changes")
	v.See("Saved p")
	v.Click("Tags")
	v.See("There is no tag")
	v.Settle()
	harness.Equal(t, v.Eval(`links.length > 5 && links.every((link) => link.isConnected)`), "true")
	harness.Equal(t, v.Text("nav [aria-current=page]"), "Tags")
	harness.Equal(t, v.Eval(`document.activeElement.tagName`), "H1")
}
