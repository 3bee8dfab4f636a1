package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/precept-gql/precept/internal/catalog"
)

// addCompletion has shells offer what each command's help asks for: files for FILE and `file`,
// folders for `folder`, the types of object for TYPE, and otherwise nothing.
func addCompletion(root *cobra.Command) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	for _, command := range root.Commands() {
		command.ValidArgsFunction = completeArgument
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			// Registering fails only for a flag that has a function already, which then stays.
			placeholder, _ := pflag.UnquoteUsage(flag)
			switch placeholder {
			case "file":
				_ = command.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault))
			case "folder":
				_ = command.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
			}
		})
	}
}

func completeArgument(command *cobra.Command, given []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var next string
	wanted := strings.Fields(command.Use)[1:]
	if len(given) < len(wanted) {
		next = wanted[len(given)]
	} else if strings.HasSuffix(command.Use, "...") {
		next = wanted[len(wanted)-1]
	}
	switch strings.Trim(next, "[].") {
	case "FILE":
		return nil, cobra.ShellCompDirectiveDefault
	case "TYPE":
		var types []cobra.Completion
		for _, objectType := range catalog.ObjectTypes() {
			types = append(types, objectType.Noun())
		}
		return types, cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}
