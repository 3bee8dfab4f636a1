package sql

import (
	"strings"
	"sync"
)

// A vocabulary is a set of words, built when it is first used.
type vocabulary func() map[string]bool

func words(list string) vocabulary {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(list) {
			set[word] = true
		}
		return set
	})
}

func (v vocabulary) has(word string) bool { return v()[word] }

var allowedNodes = words(`
	SelectStmt ResTarget RangeVar RangeSubselect RangeFunction JoinExpr SortBy WindowDef GroupingSet GroupingFunc
	ColumnRef A_Star A_Const A_Expr A_ArrayExpr A_Indirection A_Indices BoolExpr BooleanTest NullTest SubLink
	CaseExpr CaseWhen CoalesceExpr MinMaxExpr RowExpr TypeCast CollateClause FuncCall SQLValueFunction
	ParamRef List String Integer Float Boolean`)

// refusedSyntax says in SQL's words what the likelier of the other nodes are.
var refusedSyntax = map[string]string{
	"InsertStmt": "INSERT", "UpdateStmt": "UPDATE", "DeleteStmt": "DELETE", "MergeStmt": "MERGE",
	"LockingClause": "a locking clause such as FOR UPDATE", "RangeTableSample": "TABLESAMPLE",
	"RangeTableFunc": "XMLTABLE", "JsonTable": "JSON_TABLE", "NamedArgExpr": "a named argument",
	"ColumnDef": "a column definition list", "SetToDefault": "DEFAULT",
}

// The allowed functions compute from their arguments, the clock or chance. None runs SQL, reads a file or changes a setting.
var (
	sharedAggregates = words(`
	count sum avg min max every bool_and bool_or array_agg stddev stddev_pop stddev_samp variance var_pop var_samp
	corr covar_pop covar_samp regr_slope regr_intercept`)

	postgresAggregates = words(`
	string_agg bit_and bit_or percentile_cont percentile_disc mode json_agg jsonb_agg json_object_agg jsonb_object_agg`)

	sharedFunctions = words(`
	row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value
	abs ceil ceiling floor round sign mod power pow sqrt cbrt exp ln log log10 pi degrees radians random width_bucket
	sin cos tan asin acos atan atan2 sinh cosh tanh
	lower upper length substr substring position strpos replace translate reverse repeat concat concat_ws format chr
	trim btrim ltrim rtrim lpad rpad split_part starts_with normalize regexp_replace regexp_like regexp_count md5 sha256 sha512 to_hex
	like_escape now date date_trunc extract timezone to_char to_date to_timestamp cardinality array_position array_remove`)

	postgresFunctions = words(`
	trunc div gcd lcm scale char_length character_length octet_length bit_length ascii initcap left right overlay
	similar_to_escape is_normalized regexp_match regexp_matches regexp_substr regexp_instr regexp_split_to_array string_to_array
	encode decode convert_to convert_from sha224 sha384 to_number num_nulls num_nonnulls gen_random_uuid
	age date_part date_bin make_date make_time make_timestamp make_timestamptz make_interval justify_days justify_hours
	justify_interval isfinite overlaps array_length array_lower array_upper array_append array_prepend array_cat
	array_positions array_replace array_to_string unnest generate_series
	to_json to_jsonb row_to_json array_to_json json_build_object jsonb_build_object json_build_array jsonb_build_array
	json_array_length jsonb_array_length json_typeof jsonb_typeof json_extract_path jsonb_extract_path
	json_extract_path_text jsonb_extract_path_text jsonb_exists jsonb_strip_nulls jsonb_set
	to_tsvector to_tsquery plainto_tsquery phraseto_tsquery websearch_to_tsquery setweight ts_rank ts_rank_cd ts_headline`)

	trinoFunctions = words(`
	if try typeof any_value arbitrary count_if max_by min_by approx_distinct approx_percentile geometric_mean histogram map_agg
	truncate log2 rand is_nan is_finite codepoint split levenshtein_distance regexp_extract regexp_extract_all regexp_split
	to_utf8 from_utf8 from_hex to_base64 from_base64 sha1 crc32 xxhash64 uuid
	date_add date_diff date_format date_parse format_datetime parse_datetime from_unixtime to_unixtime to_iso8601
	from_iso8601_date from_iso8601_timestamp at_timezone with_timezone last_day_of_month
	year quarter month week day day_of_week day_of_month day_of_year hour minute second
	array_distinct array_except array_intersect array_join array_max array_min array_sort array_union arrays_overlap
	contains element_at flatten sequence slice zip filter transform reduce any_match all_match none_match
	map map_keys map_values map_entries map_concat map_filter transform_keys transform_values
	json_parse json_format json_extract json_extract_scalar json_array_length json_array_contains json_size
	url_extract_host url_extract_path url_extract_parameter`)

	// sessionFunctions tell a policy's expression who is asking.
	sessionFunctions = words(`current_setting current_database current_groups pg_has_role`)
)

// allowedTypes leaves out domains, whose checks run any function, and the types whose input looks in the catalog for more than a language.
var allowedTypes = words(`
	bool boolean tinyint int2 int4 int8 float4 float8 double numeric text varchar bpchar bytea varbinary bit varbit
	date time timetz timestamp timestamptz interval json jsonb uuid inet cidr ipaddress tsvector tsquery regconfig`)

// Allowances are what a server's operator lets queries use beyond the lists above. Each is spelled as a query must, as in app.mood.
type Allowances struct{ Functions, Types []string }
