package classify

import (
	"regexp"
	"slices"
	"strings"
)

// A Column is what is known of one without reading it.
type Column struct{ Table, Name, DataType string }

// A Finding is a kind of personal data, with the reason to think that a column holds it.
type Finding struct{ Kind, Reason string }

var wordPattern = regexp.MustCompile(`\p{Lu}+\p{Ll}*|\p{Ll}+|\p{Lo}+`)

var acronymThenWord = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll})`)

// wordsOf splits a name at its punctuation, its digits and its capitals. It returns the words in lower case, between spaces.
func wordsOf(name string) string {
	words := wordPattern.FindAllString(acronymThenWord.ReplaceAllString(name, "$1 $2"), -1)
	return " " + strings.ToLower(strings.Join(words, " ")) + " "
}

// words matches any of some words or phrases. A space in one may be left out, as in firstname.
func words(list string) *regexp.Regexp {
	return regexp.MustCompile(" (?:" + strings.ReplaceAll(list, " ", " ?") + ") ")
}

// ending is words for the end of a name, where English puts what a thing is: an email_sent_at is a time.
// A few words that say nothing may follow, and a word that is run together with it may come before.
func ending(list string) *regexp.Regexp {
	const filler = "(?:(?:no|nr|num|number|txt|text|str|value|raw|line|hash|hashed|encrypted|plain|primary|secondary|alt|old|new|home|work) )*"
	// A space at the start of a phrase is a word's edge, and must be there.
	phrases := strings.Split(list, "|")
	for i, phrase := range phrases {
		phrases[i] = phrase[:1] + strings.ReplaceAll(phrase[1:], " ", " ?")
	}
	return regexp.MustCompile("(?:" + strings.Join(phrases, "|") + ") " + filler + "$")
}

const people = "person|people|persons|individual|user|customer|client|member|employee|staff|worker|patient|student|teacher|faculty|" +
	"author|editor|owner|buyer|payer|payee|recipient|sender|contact|lead|applicant|candidate|guest|passenger|subscriber|donor|voter|" +
	"player|bowler|athlete|coach|actor|actress|director|driver|physician|doctor|nurse|provider|practitioner|manager|agent|officer|" +
	"official|legislator|inventor|lawyer|committer|reviewer|holder|cardholder|beneficiary|spouse|mother|father|guardian|salesperson|" +
	"salesman|tenant|resident|borrower|cust|emp"

var (
	// A column or a table that has one of these words is about people.
	aboutPeople = words("(?:" + people + "|shipping|billing|ship|bill|home|mailing|residential|delivery)s?")

	// A table with just this name holds where people live.
	ofAddresses = regexp.MustCompile(`^ (?:\w+ )?address(?:es)? $`)

	// A column that starts with one of these words is a flag or a figure, whatever follows.
	measure = regexp.MustCompile(`^ (?:is|has|no|num|number of|count|total|avg|pct|percent|show|allow|use|send) `)

	// A name, an address or a number after one of these words is not a person's.
	ofThings = words("company|business|organization|org|store|branch|office|facility|hospital|school|station|site|venue|warehouse|" +
		"contract|token|wallet|mac|web|url|server|host|memory|type|group|category|product|file|table|column|schema|database|domain")
)

// A nameRule finds one kind by the words of a column's name.
type nameRule struct {
	kind        string
	pattern     *regexp.Regexp
	needsPeople bool // the rest of the name, or else the table's name, must be about people
	numeric     bool // a number can hold it
}

var nameRules = []nameRule{
	{kind: "email", pattern: ending("e mail|e mails|e mail addr|e mail address|mail address| mail")},
	{kind: "ip", pattern: ending(" ip| ip addr| ip address| ipv| remote addr| client addr"), numeric: true},
	{kind: "phone", pattern: ending("phone|telephone| tel| fax| fax number| mobile| msisdn| cell number"), numeric: true},
	{kind: "birth_date", pattern: ending("birth date|birth day|birth datetime|birth dt|date of birth|year of birth|birth year| dob| born on"), numeric: true},
	{kind: "national_id", pattern: ending(" ssn|social security|national id|national insurance|national identity|passport|passport id|" +
		"taxpayer id| nino| aadhaar| cpf|driver s license|drivers license|driver license|driving licence"), numeric: true},
	// A firm has a tax id too, and so has a species in a taxonomy.
	{kind: "national_id", pattern: ending(" tax id"), needsPeople: true, numeric: true},
	{kind: "card", pattern: ending("credit card|debit card|card number|card no|card num| cc number| cc num| cvv| cvc"), numeric: true},
	{kind: "iban", pattern: ending(" iban|bank account|bank acct"), numeric: true},
	{kind: "secret", pattern: ending("password|passwd| pwd|passphrase| secret| api key|secret key|private key|" +
		"access token|refresh token|auth token|session token|reset token|api token|password salt|password digest")},
	{kind: "name", pattern: ending("first name|last name|middle name|given name|maiden name|surname|forename| fname| lname|user name|" +
		"name first|name last|name middle|name given|names first|names last|names middle")},
	{kind: "name", pattern: regexp.MustCompile(" (?:" + people + ")s? ?(?:display |full |legal |nick )?name $")},
	{kind: "name", pattern: regexp.MustCompile("^ (?:(?:display|full|legal|nick|preferred|real|family|screen) ?)?name $"), needsPeople: true},
	{kind: "address", pattern: ending("birth place|place of birth|birth city|birth country|birth state")},
	{kind: "address", pattern: ending("address| addr|street| zip|zip code|postal code|post code"), needsPeople: true, numeric: true},
}

var (
	neverType   = regexp.MustCompile(`(?i)^(bool|bit$|float|double|real|interval)`)
	numericType = regexp.MustCompile(`(?i)^(number|numeric|decimal|bigint|integer|int\d*|long|date|timestamp)`)
	addressType = regexp.MustCompile(`(?i)^(inet|ipaddress)$`)
)

// ByName returns what a column's name, its table's name and its type say that it holds.
func ByName(column Column) (Finding, bool) {
	if addressType.MatchString(column.DataType) {
		return Finding{"ip", "its type is " + column.DataType}, true
	}
	name := wordsOf(column.Name)
	if neverType.MatchString(column.DataType) || measure.MatchString(name) {
		return Finding{}, false
	}
	at := slices.IndexFunc(nameRules, func(rule nameRule) bool { return rule.matches(name, column) })
	if at < 0 {
		return Finding{}, false
	}
	if nameRules[at].needsPeople && !aboutPeople.MatchString(name) {
		return Finding{nameRules[at].kind, "by its name and its table's"}, true
	}
	return Finding{nameRules[at].kind, "by its name"}, true
}

func (r nameRule) matches(name string, column Column) bool {
	place := r.pattern.FindStringIndex(name)
	if place == nil || !r.numeric && numericType.MatchString(column.DataType) {
		return false
	}
	before := name[:place[0]] + " "
	if (r.kind == "name" || r.kind == "address") && ofThings.MatchString(before) {
		return false
	}
	if !r.needsPeople {
		return true
	}
	table := wordsOf(column.Table)
	return aboutPeople.MatchString(name) || isAboutPeople(table) || r.kind == "address" && ofAddresses.MatchString(table)
}

// isAboutPeople goes by the first and the last word of a table's name: customer_details and app_users are, and user_groups is not.
func isAboutPeople(table string) bool {
	list := strings.Fields(table)
	if len(list) == 0 {
		return false
	}
	last := " " + list[len(list)-1] + " "
	return aboutPeople.MatchString(last) || len(list) > 1 && aboutPeople.MatchString(" "+list[len(list)-2]+" ") && sameThing.MatchString(last)
}

var sameThing = words("details?|info|data|list|dim|master|profiles?|history|archive|backup|raw|stg|v")
