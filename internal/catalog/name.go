package catalog

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold returns the form in which names are compared, sorted and indexed: one that
// ignores letter case and Unicode normal form. Stored keys depend on it.
func Fold(name string) string {
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			// Folding alone swaps the two cases of Cherokee, so lower the result as well.
			return norm.NFC.String(strings.ToLower(cases.Fold().String(norm.NFD.String(name))))
		}
	}
	return strings.ToLower(name)
}

// isVisibleASCII is true of most names, which then need no closer look.
func isVisibleASCII(name string) bool {
	for i := range len(name) {
		if name[i] <= ' ' || name[i] > '~' {
			return false
		}
	}
	return true
}

// CheckName refuses what cannot be a name. what says whose name it is.
func CheckName(what, name string) error {
	switch {
	case name == "":
		return Errorf(BadInput, "the %s name is empty", what)
	case len(name) <= MaxNameLength && isVisibleASCII(name):
		return nil
	case len(name) > MaxNameLength && utf8.RuneCountInString(name) > MaxNameLength:
		return Errorf(BadInput, "the %s name %.40q… is longer than %d characters", what, name, MaxNameLength)
	case !utf8.ValidString(name):
		return Errorf(BadInput, "the %s name %q is not valid UTF-8", what, name)
	case strings.ContainsFunc(name, unicode.IsControl):
		return Errorf(BadInput, "the %s name %q holds a control character", what, name)
	case strings.TrimSpace(name) != name:
		return Errorf(BadInput, "the %s name %q starts or ends with a space", what, name)
	}
	return nil
}

// CheckNames refuses a list that holds what cannot be a name.
func CheckNames(what string, names []string) error {
	for _, name := range names {
		if err := CheckName(what, name); err != nil {
			return err
		}
	}
	return nil
}
