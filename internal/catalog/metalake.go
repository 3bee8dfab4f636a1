package catalog

import (
	"strings"
	"time"
)

// An ID identifies a metalake, object, policy, tag or role for its whole life, and is never reused.
type ID string

// Object returns the id of a column's table, and any other id as it is.
func (id ID) Object() ID {
	object, _, _ := strings.Cut(string(id), ".")
	return ID(object)
}

// A Metalake is a tenant. It has its own objects, policies, tags and roles, and its own series of revisions.
type Metalake struct {
	ID      ID        `json:"id"`
	Name    string    `json:"name"`
	Comment *string   `json:"comment,omitempty"`
	Owner   Principal `json:"owner"`
	Audit   Audit     `json:"audit"`
}

// FormatTime writes an instant as GraphQL and the REST routes do: in UTC, always with three decimals.
// Go's own JSON drops the zeros at their end.
func FormatTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z07:00") }

// An Audit says who made a thing and who last changed it.
type Audit struct {
	Creator          string     `json:"creator"`
	CreateTime       time.Time  `json:"createTime"`
	LastModifier     *string    `json:"lastModifier,omitempty"`
	LastModifiedTime *time.Time `json:"lastModifiedTime,omitempty"`
}
