package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A placeChoice picks one of several flags that each say where the data is. A flag on
// the command line wins over the others' variables, and a tie is refused.
type placeChoice struct {
	flags []string // the first is the default
	typed []string
}

// arguments also notes the flags of the command line, as cobra calls it before the variables are applied.
func (p *placeChoice) arguments(count int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		p.typed = p.given(command.Flags())
		return arguments(count)(command, args)
	}
}

func (p *placeChoice) given(flags *pflag.FlagSet) []string {
	return slices.DeleteFunc(slices.Clone(p.flags), func(name string) bool { return !flags.Changed(name) })
}

func (p *placeChoice) choose(flags *pflag.FlagSet) (string, error) {
	given, how := p.typed, "are given; keep one"
	if len(given) == 0 {
		given, how = p.given(flags), "are set by PRECEPT_ variables; give the one that you mean as a flag"
	}
	switch {
	case len(given) == 0:
		return p.flags[0], nil
	case len(given) > 1:
		return "", fmt.Errorf("--%s %s", strings.Join(given, " and --"), how)
	case flags.Lookup(given[0]).Value.String() == "":
		return "", fmt.Errorf("--%s is empty; give it a value", given[0])
	}
	return given[0], nil
}
