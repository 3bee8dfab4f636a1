// Command generate runs gqlgen with the plugin that writes the direct writers, and then
// points the generated code at our own versions of three of gqlgen's steps.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"

	"github.com/99designs/gqlgen/api"
	"github.com/99designs/gqlgen/codegen/config"
)

// replacements are explained where their functions are, in package graph.
var replacements = map[string]string{
	`graphql\.MarshalSliceConcurrently\(`:                    `marshalList(`,
	`data\.MarshalGQL\(&buf\)`:                               `marshalResponse(data, &buf)`,
	`(out\.Values\[i\] = )graphql\.MarshalString\(("\w+")\)`: `${1}marshalTypename(ctx, $2)`,
}

func main() {
	if err := generate(); err != nil {
		log.Fatal(err)
	}
}

func generate() error {
	settings, err := config.LoadConfig("gqlgen.yml")
	if err != nil {
		return err
	}
	if err := api.Generate(settings, api.AddPlugin(writers{})); err != nil {
		return err
	}
	files, err := filepath.Glob(filepath.Join(settings.Exec.Dir(), "*.generated.go"))
	if err != nil {
		return err
	}
	for pattern, replacement := range replacements {
		if err := replace(files, regexp.MustCompile(pattern), replacement); err != nil {
			return err
		}
	}
	return nil
}

// replace fails if nothing matches, as gqlgen's own step would then be back unnoticed.
func replace(files []string, pattern *regexp.Regexp, replacement string) error {
	found := false
	for _, file := range files {
		code, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if !pattern.Match(code) {
			continue
		}
		found = true
		if err := os.WriteFile(file, pattern.ReplaceAll(code, []byte(replacement)), 0o600); err != nil {
			return err
		}
	}
	if !found {
		return fmt.Errorf("gqlgen no longer writes %s; see what it writes instead", pattern)
	}
	return nil
}
