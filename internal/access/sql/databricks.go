package sql

import "strings"

func backtickName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func databricksAsText(column string, t columnType) string {
	text := "CAST(" + column + " AS string)"
	if t.family == paddedText {
		return "rtrim(" + text + ")"
	}
	return text
}

// databricksStartOfYear counts seconds for an instant, as every other way goes by the session's time zone. A plain timestamp is one there.
func databricksStartOfYear(column string, t columnType) string {
	switch {
	case t.family == date:
		return "trunc(" + column + ", 'year')"
	case t.family == zonedTimestamp || t.name == "timestamp":
		day := "date_from_unix_date(CAST(floor(unix_seconds(" + column + ") / 86400) AS int))"
		return "timestamp_seconds(86400 * CAST(unix_date(trunc(" + day + ", 'year')) AS bigint))"
	}
	return "CAST(trunc(CAST(" + column + " AS date), 'year') AS timestamp_ntz)"
}
