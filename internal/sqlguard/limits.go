package sqlguard

const (
	// MaxSQLBytes is the longest query or expression.
	MaxSQLBytes = 1 << 20

	// maxTokens bounds the size of a syntax tree, and so the parser's memory.
	maxTokens = 50_000

	// maxBrackets and maxDepth keep the parser within its stack, which it does not check itself.
	maxBrackets = 100
	maxDepth    = 2_000

	// maxParsers bounds the instances of the parser, none of which is ever freed.
	maxParsers = 2

	maxTableReferences = 500
	maxRewrittenBytes  = 8 << 20

	// maxNameBytes is where PostgreSQL cuts a name short, without an error.
	maxNameBytes = 63
)
