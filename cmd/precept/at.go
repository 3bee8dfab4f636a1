package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/precept-gql/precept/internal/catalog"
)

// addAtFlag sets a time if the flag is given.
func addAtFlag(flags *pflag.FlagSet, at **time.Time) {
	flags.Func("at", "answer as of this `time`, such as 2026-03-01 or 2026-03-01T09:30:00+01:00; without a zone it is UTC", func(text string) error {
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
			parsed, err := time.Parse(layout, strings.Replace(text, " ", "T", 1))
			if err == nil {
				*at = &parsed
				return nil
			}
		}
		return fmt.Errorf("%.40q is not a time; write it like 2026-03-01 or 2026-03-01T09:30:00Z", text)
	})
}

// addScopeFlag sets a catalog or a schema if the flag is given.
func addScopeFlag(flags *pflag.FlagSet, scope **catalog.Ref) {
	flags.Func("scope", "keep to the catalog or schema of this `name`, such as lake.finance", func(name string) error {
		*scope = &catalog.Ref{Type: catalog.Catalog, FullName: name}
		if _, err := (*scope).Path(); err == nil {
			return nil
		}
		(*scope).Type = catalog.Schema
		_, err := (*scope).Path()
		return err
	})
}
