package govern

import (
	"errors"

	"github.com/precept-gql/precept/internal/catalog"
)

// created returns the audit of a new thing.
func (c *change) created() catalog.Audit {
	return catalog.Audit{Creator: c.caller.Name, CreateTime: c.now}
}

// modified stamps an audit.
func (c *change) modified(audit *catalog.Audit) {
	audit.LastModifier = &c.caller.Name
	audit.LastModifiedTime = &c.now
}

// fields describe an item in the change record, by the names that the schema gives them.
type fields = map[string]any

// log adds an item to the change record. before is nil for a creation, and after for a deletion.
func (c *change) log(item catalog.ChangedItem, before, after fields) {
	encode := func(side fields) catalog.JSON {
		if side == nil {
			return ""
		}
		text, err := catalog.NewJSON(side)
		c.err = errors.Join(c.err, err)
		return text
	}
	item.Before = encode(before)
	item.After = encode(after)
	switch {
	case before == nil:
		item.Action = catalog.Created
	case after == nil:
		item.Action = catalog.Deleted
	default:
		item.Action = catalog.Updated
	}
	c.batch.Log(item)
}

func withLinks(item catalog.ChangedItem, links []catalog.Link) catalog.ChangedItem {
	item.Links = distinct(links, itself)
	return item
}

func policyLink(policy *catalog.Policy) catalog.Link {
	return catalog.Link{Securable: catalog.Securable{Type: catalog.PolicySecurable, Name: policy.Name}, ID: policy.ID}
}

func tagLink(tag *catalog.Tag) catalog.Link {
	return catalog.Link{Securable: catalog.Securable{Type: catalog.TagSecurable, Name: tag.Name}, ID: tag.ID}
}
