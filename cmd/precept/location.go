package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A locationChoice picks one of several flags that each say where the data is. A flag on
// the command line wins over the others' variables, and MongoDB's variable over the data
// folder's, which also says where the key is. Any other tie is refused.
type locationChoice struct {
	flags []string // the first is the default
	typed []string // every flag of the command line
}

// arguments also notes the flags of the command line, as cobra calls it before the variables are applied.
func (c *locationChoice) arguments(count int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		command.Flags().Visit(func(flag *pflag.Flag) { c.typed = append(c.typed, flag.Name) })
		return exactArguments(count)(command, args)
	}
}

func (c *locationChoice) flagsWhere(matches func(name string) bool) []string {
	return slices.DeleteFunc(slices.Clone(c.flags), func(name string) bool { return !matches(name) })
}

func (c *locationChoice) choose(flags *pflag.FlagSet) (string, error) {
	given := c.flagsWhere(func(name string) bool { return slices.Contains(c.typed, name) })
	conflict := "are given; keep one"
	if len(given) == 0 {
		given = c.flagsWhere(flags.Changed)
		conflict = "are set by PRECEPT_ variables; give the one that you mean as a flag"
		if slices.Contains(given, "mongodb-uri") {
			given = slices.DeleteFunc(given, func(name string) bool { return name == "data-dir" })
		}
	}
	switch {
	case len(given) == 0:
		return c.flags[0], nil
	case len(given) > 1:
		return "", fmt.Errorf("--%s %s", strings.Join(given, " and --"), conflict)
	case flags.Lookup(given[0]).Value.String() == "":
		return "", fmt.Errorf("--%s is empty; give it a value", given[0])
	}
	return given[0], nil
}
