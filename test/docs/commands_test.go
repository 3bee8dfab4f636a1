package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// A usage is what the binary's help says of a command.
type usage struct {
	flags    map[string]bool
	commands map[string]usage
}

var (
	listedFlag    = regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+)`)
	commandList   = regexp.MustCompile(`(?s)Available Commands:\n(.*?)\n\n`)
	listedCommand = regexp.MustCompile(`(?m)^  (\S+)`)
)

func readUsage(t *testing.T, path ...string) usage {
	t.Helper()
	help := harness.Finish(t, harness.Command(t, append(path, "--help")...)).Succeeded(t)
	u := usage{map[string]bool{}, map[string]usage{}}
	_, flags, _ := strings.Cut(help, "\nFlags:\n")
	for _, found := range listedFlag.FindAllStringSubmatch(flags, -1) {
		u.flags[found[1]] = true
	}
	for _, found := range listedCommand.FindAllStringSubmatch(commandList.FindString(help), -1) {
		u.commands[found[1]] = readUsage(t, append(path, found[1])...)
	}
	return u
}

func (u usage) hasAnywhere(flag string) bool {
	for _, below := range u.commands {
		if below.hasAnywhere(flag) {
			return true
		}
	}
	return u.flags[flag]
}

var (
	code = regexp.MustCompile("(?s)```sh\n(.*?)```|```.*?```|`([^`]+)`")
	// In `docker compose exec precept precept token`, the first is the service.
	invocation  = regexp.MustCompile(`(?m)(?:^|[|(&;] *|go run \./cmd/|exec (?:-T )?precept )(?:\./)?precept +([^|)&;<>#\n]*)`)
	quoted      = regexp.MustCompile(`(?s)'[^']*'|"(?:\\.|[^"\\])*"`)
	placeholder = regexp.MustCompile(`^[A-Z_]+$`)
	loneFlag    = regexp.MustCompile(`^--[a-z][\w-]*`)
	variable    = regexp.MustCompile(`\bPRECEPT_([A-Z_]+)`)
)

// withoutText takes out of some shell code what is quoted, unless that runs a command.
func withoutText(shellCode string) string {
	return quoted.ReplaceAllStringFunc(shellCode, func(text string) string {
		if text[0] == '"' && strings.Contains(text, "$(") {
			return text
		}
		return "TEXT"
	})
}

// unknownNames returns the commands, flags and variables in a page that the binary does not have.
func (u usage) unknownNames(page string) (unknown []string) {
	for _, found := range code.FindAllStringSubmatch(page, -1) {
		text := withoutText(strings.ReplaceAll(found[1], "\\\n", " ") + strings.ReplaceAll(found[2], "\n", " "))
		for _, line := range invocation.FindAllStringSubmatch(text, -1) {
			unknown = append(unknown, u.unknownWords(strings.Fields(line[1]))...)
		}
		if flag := loneFlag.FindString(found[2]); flag != "" && !u.hasAnywhere(flag) {
			unknown = append(unknown, flag)
		}
	}
	for _, found := range variable.FindAllStringSubmatch(page, -1) {
		ofTests := strings.HasPrefix(found[1], "TEST_") || strings.HasPrefix(found[1], "CI_")
		if !ofTests && !u.hasAnywhere("--"+strings.ToLower(strings.ReplaceAll(found[1], "_", "-"))) {
			unknown = append(unknown, found[0])
		}
	}
	return unknown
}

func (u usage) unknownWords(words []string) (unknown []string) {
	path := "precept"
	for _, word := range words {
		below, isCommand := u.commands[word]
		switch flag := loneFlag.FindString(word); {
		case flag != "" && !u.flags[flag]:
			unknown = append(unknown, path+" "+flag)
		case isCommand:
			u, path = below, path+" "+word
		case flag == "" && len(u.commands) > 0 && !placeholder.MatchString(word):
			return append(unknown, path+" "+word)
		}
	}
	return unknown
}

func TestEveryCommandFlagAndVariableExists(t *testing.T) {
	root, texts := readUsage(t), pages(t)
	for _, name := range []string{"Dockerfile", "compose.yaml"} {
		text, err := os.ReadFile(filepath.Join(harness.Root(t), name))
		if err != nil {
			t.Fatal(err)
		}
		texts[name] = string(text)
	}
	for path, text := range texts {
		for _, name := range root.unknownNames(text) {
			t.Errorf("%s names `%s`, which does not exist; write another program's flag after that program's name", path, name)
		}
	}
	t.Run("and wrong ones are found", func(t *testing.T) {
		page := "`precept sreve`, `--lisen`, `--listen`, `precept COMMAND --help`, `precept completion csh` and PRECEPT_PORT\n" +
			"```sh\nX=$(precept token ann --json) && curl --silent | precept import - \\\n  --prune\n```"
		harness.Are(t, root.unknownNames(page),
			"precept sreve", "--lisen", "precept completion csh", "precept token --json", "precept import --prune", "PRECEPT_PORT")
	})
}
