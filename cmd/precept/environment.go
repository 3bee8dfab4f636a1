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
func applyEnvironment(flags *pflag.FlagSet) (err error) {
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
			if failed := flags.Set(flag.Name, strings.TrimSpace(value)); failed != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", name, failed))
			}
		}
	})
	return err
}
