// Package graph is what gqlgen generates from the schema, and the fields that federation adds.
package graph

//go:generate go -C .. tool gqlgen generate
//go:generate gofmt -w -r "graphql.MarshalSliceConcurrently -> marshalList" .
//go:generate gofmt -w -r "data.MarshalGQL(&buf) -> marshalResponse(data, &buf)" root_.generated.go
