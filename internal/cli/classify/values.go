package classify

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"
)

// A column is of a kind if this share of its sampled values is, and they are not too few to tell.
const (
	leastPercent = 60
	leastValues  = 3
)

// A valueRule tells whether one value is of a kind.
type valueRule struct {
	kind   string
	passes func(string) bool
}

var valueRules = []valueRule{
	{"email", regexp.MustCompile(`^[^\s@<>(),;:/]+@[\pL\d-]+(\.[\pL\d-]+)*\.\pL{2,}$`).MatchString},
	{"iban", isIBAN},
	{"card", isCard},
	{"national_id", isSocialSecurityNumber},
	{"ip", isIP},
	{"phone", isPhone},
	{"secret", regexp.MustCompile(`^(\$(2[abxy]|argon2(i|d|id)|scrypt|pbkdf2[\w-]*|[156y])\$|pbkdf2_sha\d+\$|SCRAM-SHA-256\$|` +
		`eyJ[\w-]+\.eyJ[\w-]+\.|-----BEGIN [A-Z ]*PRIVATE KEY)`).MatchString},
}

var (
	separators   = strings.NewReplacer(" ", "", "-", "")
	ibanPattern  = regexp.MustCompile(`^[A-Z]{2}\d{2}[A-Z\d]{11,30}$`)
	cardPattern  = regexp.MustCompile(`^[2-6]\d{12,18}$`)
	ssnPattern   = regexp.MustCompile(`^([0-8]\d\d)-(\d\d)-(\d{4})$`)
	phonePattern = regexp.MustCompile(`^(\+[1-9][\d ().-]{7,20}|(1[ .-])?\(?[2-9]\d\d\)?[ .-]?\d{3}[ .-]\d{4})$`)
	decimal      = regexp.MustCompile(`^\+\d+\.\d+$`)
)

// isIBAN checks the remainder by 97, with the first four characters moved to the end and each letter as a number from 10.
func isIBAN(value string) bool {
	value = strings.ToUpper(separators.Replace(value))
	if !ibanPattern.MatchString(value) {
		return false
	}
	remainder := 0
	for _, character := range value[4:] + value[:4] {
		if character >= 'A' {
			remainder = (remainder*100 + int(character-'A') + 10) % 97
		} else {
			remainder = (remainder*10 + int(character-'0')) % 97
		}
	}
	return remainder == 1
}

// isCard checks Luhn's digit.
func isCard(value string) bool {
	value = separators.Replace(value)
	if !cardPattern.MatchString(value) {
		return false
	}
	sum := 0
	for i := range len(value) {
		digit := int(value[len(value)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	return sum%10 == 0
}

func isSocialSecurityNumber(value string) bool {
	parts := ssnPattern.FindStringSubmatch(value)
	return parts != nil && parts[1] != "000" && parts[1] != "666" && parts[2] != "00" && parts[3] != "0000"
}

// isIP leaves out what is likelier a version, such as 1.2.0.3.
func isIP(value string) bool {
	address, err := netip.ParseAddr(value)
	return err == nil && (!address.Is4() || address.As4()[0] >= 10)
}

// isPhone wants a country code or the North American form, as bare digits could be anything.
func isPhone(value string) bool {
	return phonePattern.MatchString(value) && !decimal.MatchString(value)
}

// A tally counts the sampled values of a column, and keeps none of them.
type tally struct {
	values int
	passed []int // by rule
}

func (t *tally) add(rules []valueRule, value string) {
	value = strings.TrimSpace(value)
	if value == "" {
		return
	}
	if t.passed == nil {
		t.passed = make([]int, len(rules))
	}
	t.values++
	for i, rule := range rules {
		if rule.passes(value) {
			t.passed[i]++
		}
	}
}

func (t *tally) finding(rules []valueRule) (Finding, bool) {
	for i, passed := range t.passed {
		enough := passed >= leastValues || passed == t.values && rules[i].kind == "email"
		if enough && passed*100 >= t.values*leastPercent {
			return Finding{rules[i].kind, fmt.Sprintf("%d of %d sampled values are of this kind", passed, t.values)}, true
		}
	}
	return Finding{}, false
}
