package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

// applyEnvironment sets each flag that was not given from its PRECEPT_ variable. The
// values of a flag that can be repeated are separated by commas there.
func applyEnvironment(flags *pflag.FlagSet) error {
	var failures []error
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "PRECEPT_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		text := os.Getenv(name)
		if flag.Changed || text == "" {
			return
		}
		values := []string{text}
		if _, repeats := flag.Value.(pflag.SliceValue); repeats {
			values = strings.Split(text, ",")
		}
		for _, value := range values {
			if err := flags.Set(flag.Name, strings.TrimSpace(value)); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", name, err))
			}
		}
	})
	return errors.Join(failures...)
}
