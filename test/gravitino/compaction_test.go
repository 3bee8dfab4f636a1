package gravitino

import "testing"

func TestCompactionContent(t *testing.T) {
	t.Parallel()
	compaction := func(members M) M { return M{"content": M{"icebergCompaction": members}} }
	play(t, []scenario{
		{"45 empty content gets the defaults", func(t *testing.T, admin *Caller) {
			admin.CreatePolicy("compact", compaction(M{}))
			content := admin.Policy("compact", "content { rules ... on IcebergCompactionContent { rewriteOptions } }").Get("content")
			is(t, content.Get("rules.[dataFileMseWeight,deleteFileNumberWeight,max-partition-num]"), "[1, 100, 50]")
			is(t, content.Get("rewriteOptions"), "{}")
			is(t, content.Get(`rules.@keys.#(%"job.options.*")#`), "[]")
		}},
		{"46 a rewrite option becomes a rule for the job", func(t *testing.T, admin *Caller) {
			admin.CreatePolicy("compact", compaction(M{"rewriteOptions": M{"min-input-files": "1"}}))
			is(t, admin.Policy("compact", "content { rules }").Get(`content.rules.job\.options\.min-input-files`), `"1"`)
		}},
		{"47 a rewrite option may not bring the prefix itself", func(_ *testing.T, admin *Caller) {
			admin.Refused(badInput, "prefix").CreatePolicy("compact", compaction(M{"rewriteOptions": M{"job.options.min-input-files": "1"}}))
		}},
		{"48 a run covers at least one partition", func(_ *testing.T, admin *Caller) {
			admin.Refused(badInput, "maxPartitionNum is 0").CreatePolicy("compact", compaction(M{"maxPartitionNum": 0}))
		}},
	})
}
