package sqlguard

const (
	// MaxSQLBytes is the longest query or expression.
	MaxSQLBytes = 1 << 20

	// maxTokens bounds the size of a syntax tree, and so the parser's memory.
	maxTokens = 50_000
)
