package foreign

import (
	"cmp"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/internal/formats/document"
)

func (r *ranger) attachToTags(resources *mapping, policy *bundle.Policy) {
	for _, tag := range distinct(levelValues(resources, "tag"), strings.Clone) {
		if strings.ContainsAny(tag, "*?") {
			resources.refuse("tag", "the tag %.300q has a wildcard; list the tags by name", tag)
		}
		r.refuseCaseClash(resources, "tag", "tags", tag)
		policy.AttachedTags = append(policy.AttachedTags, bundle.TagTarget{Tag: tag})
	}
}

// catalogOf returns the catalog that the options name for a policy's service.
func (r *ranger) catalogOf(m *mapping) catalog.Path {
	service := m.text("service")
	r.service = cmp.Or(r.service, service)
	if service != "" && service != r.service {
		m.refuse("service", "it is of the service %.80q, and others are of %.80q; export one service for each catalog", service, r.service)
	}
	name := r.options.Catalog
	_, err := catalog.NewPath(catalog.Catalog, []string{name})
	if err != nil && !r.catalogReported {
		r.catalogReported = true
		if name == "" {
			m.refuse("", "a Ranger export does not say which catalog it is about; name that with --catalog")
		} else {
			m.refuse("", "--catalog: %v", err)
		}
	}
	return catalog.Path{Type: catalog.Catalog, Parts: []string{name}}
}

func (r *ranger) attachToCatalog(m, resources *mapping, policy *bundle.Policy) {
	path := r.catalogOf(m)
	name := r.options.Catalog
	policy.AttachedObjects = append(policy.AttachedObjects, bundle.Object{Type: catalog.Catalog, FullName: path.FullName()})
	if !resources.has("catalog") {
		return
	}
	catalogs := distinct(levelValues(resources, "catalog"), catalog.Fold)
	if r.catalogReported || len(catalogs) == 0 {
		return
	}
	switch {
	case !catalog.NewPatterns(catalogs).Match(catalog.Fold(name)):
		resources.refuse("catalog", "it is about the catalogs %.80q, not %q; "+
			"put it in a file of its own, and apply that with its --catalog", catalogs, name)
	case len(catalogs) > 1 || strings.ContainsAny(catalogs[0], "*?"):
		resources.warn("catalog", "it is about the catalogs %.80q, but is attached to %q alone; attach it to the others yourself",
			catalogs, name)
	}
}

// levelValues returns the names that a policy lists at one level of its resources.
func levelValues(resources *mapping, level string) []string {
	if !resources.has(level) {
		resources.refuse("", "its resources lack the level %s", level)
		return nil
	}
	m := resources.child(level)
	values := m.texts("values")
	if len(values) == 0 {
		m.refuse("values", "its %s has no values; list names, or * for all", level)
	}
	for _, value := range values {
		if strings.ContainsAny(value, `{\`) {
			m.refuse("values", "the %s %.300q has a macro or an escape, which a pattern cannot; list the names", level, value)
		}
	}
	if m.flag("isExcludes", false) {
		m.refuse("isExcludes", "isExcludes on its %s cannot be carried over; list the names that it is for", level)
	}
	m.ignore("isRecursive") // it concerns paths alone
	m.close()
	return values
}

func (r *ranger) patterns(resources *mapping, level string, kind int) []string {
	values := levelValues(resources, level)
	for _, value := range values {
		if value != "*" && strings.ContainsAny(value, "*?") && r.wildcardsOff(level, kind) {
			resources.refuse(level, "the service takes the %s %.300q letter for letter, but here it would be a pattern; list the names",
				level, value)
		}
	}
	hasWildcard := slices.ContainsFunc(values, func(value string) bool { return strings.ContainsAny(value, "*?") })
	if hasWildcard && (r.wildcardsOff(level, kind) || r.definition == nil && r.serviceType == "hive") {
		resources.warn(level, "the wildcard at the level %s works here; in Ranger's own definition of Hive, it matches nothing in a mask or a filter", level)
	}
	return values
}

func (r *ranger) wildcardsOff(level string, kind int) bool {
	levels := r.definition.Get("dataMaskDef").Get("resources")
	if kind == rangerRowFilter {
		levels = r.definition.Get("rowFilterDef").Get("resources")
	}
	return levels != nil && slices.ContainsFunc(levels.Items, func(v *document.Value) bool {
		option := v.Get("matcherOptions").Get("wildCard")
		return textOf(v.Get("name")) == level && option != nil && option.Text == "false"
	})
}
