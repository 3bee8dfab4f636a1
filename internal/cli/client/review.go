package client

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
)

// ReviewInput is the input of accessReview.
type ReviewInput struct {
	Metalake string       `json:"metalake"`
	Object   *catalog.Ref `json:"object"`
	User     *string      `json:"user"`
	Unmasked bool         `json:"unmasked"`
	AsOf     *time.Time   `json:"asOf"`
}

// A ReviewRow is one principal who may read one table. Its JSON is what `precept who-can --json` prints.
type ReviewRow struct {
	Principal     catalog.Principal `json:"principal"`
	Table         string            `json:"table"`
	RowFilter     *string           `json:"rowFilter"`
	MaskedColumns []string          `json:"maskedColumns"`
	Roles         []string          `json:"roles"`
	Policies      []string          `json:"policies"`
	Conditional   bool              `json:"conditional"`
}

type page[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   *string
	}
}

func everyPage[T any](read func(after *string) (*page[T], error)) ([]T, error) {
	all := []T{}
	var after *string
	for {
		next, err := read(after)
		if err != nil {
			return nil, err
		}
		all = append(all, next.Nodes...)
		if !next.PageInfo.HasNextPage {
			return all, nil
		}
		after = next.PageInfo.EndCursor
	}
}

const reviewQuery = `query Review($input: AccessReviewInput!, $after: String) {
  accessReview(input: $input, first: 1000, after: $after) {
    nodes { principal { type name } table rowFilter maskedColumns roles policies conditional }
    pageInfo { hasNextPage endCursor }
  }
}`

// Review returns all the rows.
func (c *Client) Review(ctx context.Context, input ReviewInput) ([]ReviewRow, error) {
	return everyPage(func(after *string) (*page[ReviewRow], error) {
		var data struct{ AccessReview *page[ReviewRow] }
		variables := struct {
			Input ReviewInput `json:"input"`
			After *string     `json:"after"`
		}{input, after}
		err := c.Do(ctx, reviewQuery, variables, &data)
		switch {
		case err != nil || data.AccessReview != nil:
			return data.AccessReview, err
		case input.Object == nil:
			return nil, c.noMetalake(input.Metalake)
		}
		return nil, c.errorf(catalog.NotFound, "the metalake %q has no registered %s %s that you may see; check the name and --metalake",
			input.Metalake, input.Object.Type.Noun(), input.Object.FullName)
	})
}

// WriteReview writes an aligned table for a terminal.
func WriteReview(w io.Writer, rows []ReviewRow) error {
	list := func(names []string) string {
		const most = 5
		if len(names) > most {
			names = append(names[:most:most], "and "+strconv.Itoa(len(names)-most)+" more")
		}
		return cmp.Or(strings.Join(names, ", "), "-")
	}
	cells := [][]string{{"TABLE", "WHO", "CONDITIONAL", "ROWS", "MASKED", "ROLES", "POLICIES"}}
	for _, row := range rows {
		who := strings.ToLower(string(row.Principal.Type)) + " " + row.Principal.Name
		cells = append(cells, []string{
			row.Table, who, yesOrNo[row.Conditional], textOr(row.RowFilter, "all"), list(row.MaskedColumns), list(row.Roles), list(row.Policies),
		})
	}
	return writeTable(w, cells)
}

// WriteReviewCSV writes a header, and a record for each row.
func WriteReviewCSV(w io.Writer, rows []ReviewRow) error {
	records := [][]string{{"table", "principal_type", "principal", "conditional", "row_filter", "masked_columns", "roles", "policies"}}
	for _, row := range rows {
		record := []string{
			row.Table, string(row.Principal.Type), row.Principal.Name, strconv.FormatBool(row.Conditional), textOr(row.RowFilter, ""),
			strings.Join(row.MaskedColumns, ", "), strings.Join(row.Roles, ", "), strings.Join(row.Policies, ", "),
		}
		for i, cell := range record {
			record[i] = asText(cell)
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}

// formulaStart also looks after a semicolon, at which a spreadsheet in many locales splits a line.
var formulaStart = regexp.MustCompile(`(^|;)([\s"]*[=+\-@])`)

// asText keeps a spreadsheet from taking a cell for a formula, and a terminal from acting on it.
func asText(cell string) string { return formulaStart.ReplaceAllString(Printable(cell), "$1'$2") }
