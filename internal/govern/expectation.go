package govern

import (
	"cmp"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
)

// A caller who decided on a change from what they had read can say what that was. If it is no longer so, the change is a conflict.

// expectPolicy checks a policy's id and its version, each of which may be nil.
func expectPolicy(metalake string, policy *catalog.Policy, id *string, version *int) error {
	if err := expectID(named("policy", policy.Name), catalog.PolicyKey(metalake, policy.ID), id); err != nil {
		return err
	}
	if version != nil && *version != policy.Version {
		return catalog.Errorf(catalog.Conflict,
			"policy %q is at version %d, not %d; read it again and redo the change", policy.Name, policy.Version, *version)
	}
	return nil
}

// expectTag checks a tag's id and its comment, each of which may be nil.
func expectTag(tag *catalog.Tag, id, comment *string) error {
	if err := expectID(named("tag", tag.Name), string(tag.ID), id); err != nil {
		return err
	}
	if comment != nil && *comment != *cmp.Or(tag.Comment, new("")) {
		return catalog.Errorf(catalog.Conflict, "the comment of tag %q has changed; read it again and redo the change", tag.Name)
	}
	return nil
}

func expectID(what, id string, expected *string) error {
	if expected != nil && *expected != id {
		return catalog.Errorf(catalog.Conflict, "%s is another one than was expected, which now has its name; read it and redo the change", what)
	}
	return nil
}

// expectEffect refuses a change to a privilege that stands with another effect than the expected one, which may be nil.
func expectEffect(on catalog.Securable, stored, wanted catalog.Grant, expected *catalog.Effect) error {
	if expected == nil {
		return nil
	}
	touched := stored
	touched.Allowed &= wanted.Allowed | wanted.Denied
	touched.Denied &= wanted.Allowed | wanted.Denied
	for privilege, effect := range touched.All() {
		if effect != *expected {
			return catalog.Errorf(catalog.Conflict, "the role has %s on %s as %s, not %s; look at its grants and redo the change",
				privilege, on.Name, effect, *expected)
		}
	}
	return nil
}

func expectUser(in SetMetalakeUserInput, stored *catalog.User) error {
	otherGroups := in.ExpectedGroups != nil && !slices.Equal(in.ExpectedGroups, stored.Groups)
	otherAttributes := in.ExpectedAttributes != "" && in.ExpectedAttributes != cmp.Or(stored.Attributes, "{}")
	if otherGroups || otherAttributes {
		return catalog.Errorf(catalog.Conflict, "other groups or attributes are stored for user %q; read them again and redo the change", in.Name)
	}
	return nil
}
