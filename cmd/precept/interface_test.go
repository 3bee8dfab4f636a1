package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/shape"
)

func TestTheCommandsOnlyGrow(t *testing.T) {
	shape.Released(t, "commands").Check(t, shapesOf(rootCommand()))
}

func shapesOf(root *cobra.Command) shape.Set {
	root.InitDefaultCompletionCmd()
	set := shape.Set{}
	addShapes(set, root)
	return set
}

func addShapes(set shape.Set, command *cobra.Command) {
	path := command.CommandPath()
	set[path] = shape.Shape{Text: "a command"}
	for i, word := range strings.Fields(command.Use)[1:] {
		s := shape.Shape{Text: "required", Parent: path, Required: true}
		if strings.HasPrefix(word, "[") {
			s = shape.Shape{Text: "optional", Parent: path, Replaces: []string{"required"}}
		}
		set[fmt.Sprintf("%s argument %d", path, i+1)] = s
		if strings.Contains(word, "...") {
			set[path+" further arguments"] = shape.Shape{Text: "optional", Parent: path}
		}
	}
	addFlag := func(flag *pflag.Flag) {
		s := shape.Shape{Text: fmt.Sprintf("%s = %q", flag.Value.Type(), flag.DefValue), Parent: path}
		s.Replaces = []string{s.Text + ", required"}
		if _, s.Required = flag.Annotations[cobra.BashCompOneRequiredFlag]; s.Required {
			s.Text += ", required"
		}
		set[path+" --"+flag.Name] = s
		if flag.Shorthand != "" {
			set[path+" -"+flag.Shorthand] = shape.Shape{Text: "--" + flag.Name, Parent: path}
		}
	}
	command.LocalFlags().VisitAll(addFlag)
	command.InheritedFlags().VisitAll(addFlag)
	for _, below := range command.Commands() {
		addShapes(set, below)
	}
}

func TestBreaksOfTheCommandLineAreSeen(t *testing.T) {
	retyped := func(token *cobra.Command) {
		token.ResetFlags()
		token.Flags().String("ttl", defaultTTL.String(), "")
	}
	for want, edit := range map[string]func(*cobra.Command){
		"precept token is gone":                        func(token *cobra.Command) { token.Use = "sign USER" },
		"precept token argument 1 is gone":             func(token *cobra.Command) { token.Use = "token" },
		"precept token argument 2 is new and required": func(token *cobra.Command) { token.Use += " ROLE" },
		"precept token --group is gone":                func(token *cobra.Command) { token.ResetFlags() },
		`is now string = "12h0m0s"`:                    retyped,
		`is now duration = "1h"`:                       func(token *cobra.Command) { token.Flag("ttl").DefValue = "1h" },
		`is now duration = "12h0m0s", required`:        func(token *cobra.Command) { _ = token.MarkFlagRequired("ttl") },
		"precept token --role is new and required": func(token *cobra.Command) {
			token.Flags().String("role", "", "")
			_ = token.MarkFlagRequired("role")
		},
	} {
		root := rootCommand()
		token, _, err := root.Find([]string{"token"})
		if err != nil {
			t.Fatal(err)
		}
		edit(token)
		harness.Holds(t, strings.Join(shape.Compare(shapesOf(rootCommand()), shapesOf(root)).Breaks, "\n"), want)
	}
}
