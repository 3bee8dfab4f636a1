package classify

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/client"
	"github.com/precept-gql/precept/internal/formats/bundle"
)

// StoredTag returns a tag with all its assignments, or a bare one if there is none yet. A bundle's list
// takes the place of the stored one, so it comes from the export, which leaves nothing out.
func StoredTag(ctx context.Context, server *client.Client, metalake, name string) (*bundle.Tag, error) {
	if err := catalog.CheckName("tag", name); err != nil {
		return nil, err
	}
	exported, err := server.Export(ctx, client.ExportInput{Metalake: metalake})
	if err != nil {
		return nil, err
	}
	var stored struct{ Tags []*bundle.Tag }
	if err := json.Unmarshal([]byte(exported), &stored); err != nil {
		return nil, err
	}
	for _, tag := range stored.Tags {
		if catalog.Fold(tag.Name) == catalog.Fold(name) {
			return tag, nil
		}
	}
	return &bundle.Tag{Name: name}, nil
}

// WriteBundle writes the tag with the assignments that it has, and then a line for each proposal that it lacks. It returns their number.
func WriteBundle(w io.Writer, tag *bundle.Tag, proposals []Proposal) (added int, _ error) {
	assigned := map[string]bool{}
	var lines []string
	for _, assignment := range tag.AttachedObjects {
		if assignment.Type == catalog.Column {
			assigned[assignment.FullName] = true
		}
		lines = append(lines, "      - "+inline(assignment))
	}
	for _, proposal := range proposals {
		if assigned[proposal.FullName] {
			continue
		}
		added++
		assignment := bundle.Assignment{Object: bundle.Object{Type: catalog.Column, FullName: proposal.FullName}, Value: &proposal.Kind}
		lines = append(lines, "      - "+inline(assignment)+" # proposed: "+client.Printable(proposal.Reason))
	}

	head := []string{
		"# Delete the proposals that are wrong, and then run `precept apply` on this file.",
		"# The other lines are what the tag has now. Applying takes it off whatever is not listed.",
		fmt.Sprint("version: ", bundle.Version),
		"tags:",
		"  - name: " + quoted(tag.Name),
	}
	if tag.Comment != nil {
		head = append(head, "    comment: "+quoted(*tag.Comment))
	}
	head = append(head, "    attachedObjects:")
	_, err := io.WriteString(w, strings.Join(append(head, lines...), "\n")+"\n")
	return added, err
}

// inline puts an assignment on one line, so that deleting the line takes all of it.
func inline(assignment bundle.Assignment) string {
	text := fmt.Sprintf("{type: %s, fullName: %s", assignment.Type, quoted(assignment.FullName))
	if assignment.Value != nil {
		text += ", value: " + quoted(*assignment.Value)
	}
	return text + "}"
}

// quoted gives a text in double quotes. Go's escapes are all YAML's too.
func quoted(text string) string { return strconv.Quote(text) }
