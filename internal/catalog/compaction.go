package catalog

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Compaction is the type of a policy that tells a maintenance service when to compact Iceberg tables.
const Compaction PolicyType = "SYSTEM_ICEBERG_COMPACTION"

const jobOptionPrefix = "job.options."

var optionKey = regexp.MustCompile(`^[A-Za-z0-9._-]+$`)

// CompactionContent is the content of a Compaction policy. Once normalized, it lacks no member.
type CompactionContent struct {
	MinDataFileMse         *int64 `json:"minDataFileMse"`
	MinDeleteFileNumber    *int64 `json:"minDeleteFileNumber"`
	DataFileMseWeight      *int64 `json:"dataFileMseWeight"`
	DeleteFileNumberWeight *int64 `json:"deleteFileNumberWeight"`
	MaxPartitionNum        *int64 `json:"maxPartitionNum"`
	RewriteOptions         JSON   `json:"rewriteOptions"`
}

type compactionNumber struct {
	value            **int64
	name, rule       string
	least, byDefault int64
}

func (c *CompactionContent) numbers() []compactionNumber {
	return []compactionNumber{
		{&c.MinDataFileMse, "minDataFileMse", "minDataFileMse", 0, 405323966463344},
		{&c.MinDeleteFileNumber, "minDeleteFileNumber", "minDeleteFileNumber", 0, 1},
		{&c.DataFileMseWeight, "dataFileMseWeight", "dataFileMseWeight", 0, 1},
		{&c.DeleteFileNumberWeight, "deleteFileNumberWeight", "deleteFileNumberWeight", 0, 100},
		{&c.MaxPartitionNum, "maxPartitionNum", "max-partition-num", 1, 50},
	}
}

// PolicyType returns Compaction.
func (c *CompactionContent) PolicyType() PolicyType { return Compaction }

// SupportedObjectTypes returns the types at or above a table.
func (c *CompactionContent) SupportedObjectTypes() []ObjectType { return tableTypes }

// Rules returns the content under the keys that Gravitino's maintenance service reads.
func (c *CompactionContent) Rules() JSON {
	rules := map[string]JSON{
		"trigger-expr": `"custom-data-file-mse >= minDataFileMse || custom-delete-file-number >= minDeleteFileNumber"`,
		"score-expr":   `"custom-data-file-mse * dataFileMseWeight + custom-delete-file-number * deleteFileNumberWeight"`,
	}
	for _, number := range c.numbers() {
		rules[number.rule] = mustEncode(*number.value)
	}
	options, _ := c.RewriteOptions.members("rewriteOptions") // normalize has checked them
	for key, value := range options {
		rules[jobOptionPrefix+key] = value
	}
	return mustEncode(rules)
}

// Properties names the strategy and the job for that service.
func (c *CompactionContent) Properties() JSON {
	return `{"job.template-name":"builtin-iceberg-rewrite-data-files","strategy.type":"iceberg-data-compaction"}`
}

func (c *CompactionContent) normalize() error {
	for _, number := range c.numbers() {
		if *number.value == nil {
			*number.value = &number.byDefault
		}
		if **number.value < number.least {
			return Errorf(BadInput, "%s is %d; it must be at least %d", number.name, **number.value, number.least)
		}
	}
	c.RewriteOptions = c.RewriteOptions.OrEmpty()
	options, err := c.RewriteOptions.Strings("rewriteOptions")
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(options)) {
		switch {
		case !optionKey.MatchString(key):
			return Errorf(BadInput,
				"the rewrite option %.80q may have only letters, digits, dots, underscores and hyphens in its name", key)
		case strings.HasPrefix(key, jobOptionPrefix):
			return Errorf(BadInput, "the rewrite option %.80q gets its prefix %s by itself; leave that out", key, jobOptionPrefix)
		case strings.TrimSpace(options[key]) == "":
			return Errorf(BadInput, "the rewrite option %.80q is blank; give it a value, or leave it out", key)
		}
	}
	return nil
}
