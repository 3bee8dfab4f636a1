package sql

const (
	// maxParsers bounds the instances of the parser, none of which is ever freed.
	maxParsers = 2

	// maxNameBytes is where PostgreSQL cuts a name short, without an error.
	maxNameBytes = 63
)
