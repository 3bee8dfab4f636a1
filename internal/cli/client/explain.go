package client

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
)

// An AccessRequest is the input of dataAccess.
type AccessRequest struct {
	Metalake string       `json:"metalake"`
	Table    string       `json:"table"`
	Columns  []string     `json:"columns"`
	Subject  *Subject     `json:"subject"`
	Context  catalog.JSON `json:"context"`
	Dialect  string       `json:"dialect"`
	Probe    bool         `json:"probe"`
	AsOf     *time.Time   `json:"asOf,omitempty"`
}

// A Subject is a user as the asker asserts them.
type Subject struct {
	User       string             `json:"user"`
	Groups     []string           `json:"groups"`
	Attributes catalog.Attributes `json:"attributes"`
}

// An Explanation is what a user gets of a table, and why. Its JSON is what `precept explain --json` prints.
type Explanation struct {
	Table     string  `json:"table"`
	Allowed   bool    `json:"allowed"`
	Reason    *string `json:"reason"`
	RowFilter *string `json:"rowFilter"`
	MaxRows   *int    `json:"maxRows"`
	Masks     []struct {
		Column     string `json:"column"`
		MaskType   string `json:"maskType"`
		Expression string `json:"expression"`
		Policy     *Named `json:"policy"`
	} `json:"masks"`
	Notices    []string `json:"notices"`
	RealAccess bool     `json:"-"` // it was no probe, so LOG and ALERT actions ran
	Trace      []struct {
		Policy    Named   `json:"policy"`
		Column    *string `json:"column"`
		MatchType *string `json:"matchType"`
		Outcome   string  `json:"outcome"`
		Detail    string  `json:"detail"`
	} `json:"trace"`
}

const explainQuery = `query Explain($input: DataAccessInput!) {
  dataAccess(input: $input) {
    table allowed reason rowFilter maxRows notices
    masks { column maskType expression policy { name } }
    trace { policy { name } column matchType outcome detail }
  }
}`

// Explain asks as a probe, which logs nothing, or else as any engine would.
func (c *Client) Explain(ctx context.Context, request AccessRequest) (*Explanation, error) {
	request.Probe = true
	explanation, err := c.dataAccess(ctx, request)
	if err != nil && (catalog.CodeOf(err) != catalog.Forbidden || request.AsOf != nil) {
		return nil, err
	}
	if explanation != nil {
		return explanation, nil
	}

	request.Probe = false
	explanation, err = c.dataAccess(ctx, request)
	if err != nil {
		return nil, err
	}
	if explanation == nil {
		return nil, c.errorf(catalog.NotFound, "the metalake %q does not exist, or you may not see it; check --metalake", request.Metalake)
	}
	explanation.RealAccess = true
	return explanation, nil
}

// dataAccess returns nil for a metalake that the caller cannot see.
func (c *Client) dataAccess(ctx context.Context, request AccessRequest) (*Explanation, error) {
	var data struct{ DataAccess *Explanation }
	if err := c.Do(ctx, explainQuery, map[string]AccessRequest{"input": request}, &data); err != nil {
		return nil, err
	}
	return data.DataAccess, nil
}

// Write shows the explanation to a person. who is the subject of a sentence.
func (e *Explanation) Write(w io.Writer, who string) error {
	var text strings.Builder
	line := func(format string, args ...any) { text.WriteString(Printable(fmt.Sprintf(format, args...)) + "\n") }
	if e.Allowed {
		line("%s may read %s", who, e.Table)
		line("  rows: %s", textOr(e.RowFilter, "all"))
		if e.MaxRows != nil {
			line("  at most: %d rows", *e.MaxRows)
		}
		if len(e.Masks) == 0 {
			line("  masks: none")
		}
	} else {
		line("%s", textOr(e.Reason, "denied"))
	}
	for _, notice := range e.Notices {
		line("  notice: %s", notice)
	}
	masks := [][]string{{"COLUMN", "MASK", "POLICY"}}
	for _, mask := range e.Masks {
		policy := "(hidden)"
		if mask.Policy != nil {
			policy = mask.Policy.Name
		}
		masks = append(masks, []string{mask.Column, mask.MaskType, policy})
	}
	steps := [][]string{{"POLICY", "COLUMN", "TAG", "OUTCOME", "WHY"}}
	for _, step := range e.Trace {
		steps = append(steps, []string{step.Policy.Name, textOr(step.Column, "-"), textOr(step.MatchType, "-"), step.Outcome, step.Detail})
	}
	for _, table := range [][][]string{masks, steps} {
		if len(table) > 1 {
			line("")
			_ = writeTable(&text, table) // a strings.Builder never fails
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func textOr(text *string, otherwise string) string {
	if text == nil {
		return otherwise
	}
	return *text
}
