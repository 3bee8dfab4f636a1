// Package catalog holds Precept's plain domain types and the rules that need no
// I/O: names, objects, policies, roles, inheritance, limits and errors.
//
// Start with [Node], an object in its place in the hierarchy, then [Policy], and then
// [Scope.Effective], which says which policies reach a node.
package catalog
