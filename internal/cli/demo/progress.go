package demo

import (
	"time"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/govern"
)

// workInProgress adds a catalog that is only partly governed, and some users, so that a steward has something to find.
func (s *seeder) workInProgress() {
	do(s, s.writes.RegisterObjects, govern.RegisterMetadataObjectsInput{Request: request, Objects: []*govern.MetadataObjectInput{
		object(catalog.Catalog, "crm", "The sales team's PostgreSQL"),
		object(catalog.Table, "crm.public.leads", "People who asked for a call",
			"id bigint", "full_name text", "work_email text", "phone text", "country text"),
		object(catalog.Table, "crm.public.payments", "Card payments", "id bigint", "card_number text", "iban text", "amount numeric", "country text"),
	}})
	do(s, s.writes.CreateTag, govern.CreateMetadataTagInput{Request: request, Name: "payment", Comment: new("Card and account numbers")})
	s.tagColumns("pii", "crm.public.leads.full_name", "crm.public.leads.work_email")
	s.tagColumns("payment", "crm.public.payments.card_number", "crm.public.payments.iban")

	everyone := catalog.Audience{Groups: []string{catalog.PublicGroup}}
	s.policy(catalog.Definition{Name: "last_four", Comment: new("Cards show their last four digits"), Content: catalog.PolicyContent{
		ColumnMask: &catalog.ColumnMaskContent{Columns: []string{"card_*"}, Masks: []*catalog.ColumnMaskRule{{Audience: everyone, MaskType: "SHOW_LAST_4"}}},
	}}, ref(catalog.Table, "crm.public.payments"))
	s.policy(catalog.Definition{Name: "own_country", Comment: new("Sellers see their own country"), Content: catalog.PolicyContent{
		RowFilter: &catalog.RowFilterContent{Filters: []*catalog.RowFilterRule{{Audience: everyone, Expression: new("country = ${user.country}")}}},
	}}, ref(catalog.Catalog, "crm"))

	s.role("seller", "sellers", "Reads the CRM", grant("CATALOG", "crm", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE"))
	s.user("seller_de", "sellers", `{"country":"DE"}`)
	s.user("helpdesk", "support", `{}`)
	s.user("contractor", "external", `{"country":"FR"}`)
	do(s, s.writes.AssignRole, govern.AssignMetalakeRoleInput{
		Request:      request,
		Role:         "seller",
		MembersToAdd: []catalog.Principal{{Type: catalog.UserPrincipal, Name: "contractor"}},
		ExpiresAt:    new(s.writes.Now().AddDate(0, 0, 30).Truncate(time.Hour)),
	})
}

func (s *seeder) user(name, group string, attributes catalog.JSON) {
	do(s, s.writes.SetUser, govern.SetMetalakeUserInput{Request: request, Name: name, Groups: []string{group}, Attributes: attributes})
}

func (s *seeder) tagColumns(tag string, columns ...string) {
	for _, column := range columns {
		do(s, s.writes.AssociateTags, govern.AssociateMetadataTagsInput{
			Request: request, Object: ref(catalog.Column, column), TagsToAdd: []govern.TagAssignmentInput{{Name: tag}},
		})
	}
}
