// Package apply sends policy files to a server and shows what came of it, for `precept apply`.
package apply

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/client"
	"github.com/precept-gql/precept/internal/formats/policyfiles"
)

// Files applies the files as one bundle, with the settings of input, and prints the plan on stdout.
// If the files have any problem, it changes nothing and lists every problem on stderr.
func Files(ctx context.Context, server *client.Client, files *policyfiles.Set, input client.ApplyInput, stdout, stderr io.Writer) error {
	client.Warn(stderr, files.Warnings...)
	if input.Prune && !files.HasBundle && !files.HasProblems() {
		return errors.New("another system's files have no roles or tags, so --prune would delete all of those; " +
			"add a bundle with what is to stay")
	}
	input.Bundle = files.Bundle()
	if files.HasProblems() {
		// The server is asked even so, so that one run lists all the problems.
		input.DryRun = true
	}
	var plan client.Plan
	var err error
	fits := len(input.Bundle) < catalog.MaxBodyBytes
	if fits {
		plan, err = server.Apply(ctx, input)
	}
	if !fits || tooLarge(err) {
		plan, err = applyInSteps(ctx, server, input, stderr)
	}
	files.AddServerProblems(err)
	if files.HasProblems() {
		return refuse(stderr, files.Problems())
	}
	if err != nil {
		return err
	}
	return plan.Show(stdout, stderr, input.Metalake, input.DryRun)
}

func refuse(stderr io.Writer, problems []string) error {
	for _, problem := range problems {
		fmt.Fprintln(stderr, client.Printable(problem))
	}
	if len(problems) == 1 {
		return errors.New("nothing was changed; correct the problem above")
	}
	return fmt.Errorf("nothing was changed; correct the %d problems above", len(problems))
}
