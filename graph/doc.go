// Package graph is what gqlgen generates from the schema, and the fields that federation adds.
package graph

//go:generate go -C .. run ./graph/generate
