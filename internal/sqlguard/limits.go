package sqlguard

const (
	// MaxSQLBytes is the longest query or expression.
	MaxSQLBytes = 1 << 20

	// maxTokens bounds the size of a syntax tree, and so the parser's memory.
	maxTokens = 50_000

	// maxDepth keeps the parser within its stack, which it does not check itself. That stack never
	// shrinks and every parse copies it, so one deep query would also slow all that follow.
	maxDepth = 400

	// maxParsers bounds the instances of the parser, none of which is ever freed.
	maxParsers = 2

	maxTableReferences = 500
	maxRewrittenBytes  = 8 << 20

	// maxNameBytes is where PostgreSQL cuts a name short, without an error.
	maxNameBytes = 63
)
