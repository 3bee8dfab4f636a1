package govern

import (
	"context"
	"regexp"

	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
)

// A bundleCheck applies the checks of the single mutations to each entry of a bundle.
type bundleCheck struct {
	*bundle.Problems
	metalake string
}

const bundleRoot bundle.Pointer = ""

func (b bundleCheck) run(ctx context.Context, given *bundle.Bundle) error {
	tags := map[string]bool{}
	policies := map[string]bool{}
	roles := map[string]bool{}
	for i, tag := range present(given.Tags) {
		at := bundleRoot.Item("tags", i)
		b.entry(at, "tag", tags, tag.Name, tag.Comment, tag.Owner)
		for j, assignment := range tag.AttachedObjects {
			b.Check(at.Item("attachedObjects", j), func() error {
				_, err := catalog.NewTagValue(assignment.Value)
				return err
			})
		}
	}
	for i, policy := range present(given.Policies) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		at := bundleRoot.Item("policies", i)
		b.entry(at, "policy", policies, policy.Name, policy.Comment, policy.Owner)
		b.policy(at, policy)
	}
	for i, role := range present(given.Roles) {
		at := bundleRoot.Item("roles", i)
		b.entry(at, "role", roles, role.Name, role.Comment, role.Owner)
		for j, member := range role.Members {
			b.Check(at.Item("members", j), member.Check)
		}
		for j, grant := range role.Grants {
			b.Check(at.Item("grants", j), func() error { return grantInput(grant).check(b.metalake) })
		}
	}
	return nil
}

func (b bundleCheck) entry(
	at bundle.Pointer, noun string, seen map[string]bool, name string, comment *string, owner *catalog.Principal,
) {
	b.Check(at.Key("name"), func() error {
		if seen[catalog.Fold(name)] {
			return catalog.Errorf(catalog.BadInput,
				"an earlier %s has the name %.300q too, whatever the letter case; keep one", noun, name)
		}
		seen[catalog.Fold(name)] = true
		return catalog.CheckName(noun, name)
	})
	b.Check(at.Key("comment"), func() error { return catalog.CheckText("comment", comment) })
	if owner != nil {
		b.Check(at.Key("owner"), owner.Check)
	}
}

func (b bundleCheck) policy(at bundle.Pointer, policy *bundle.Policy) {
	content := at.Key("content")
	if b.Sound(content) {
		if err := enforce.Check(&policy.Content); err != nil {
			b.Add(content+ruleOf(&policy.Content, err), err)
		} else {
			b.Check(at.Key("global"), policy.CheckGlobal)
		}
	}
	for i, target := range policy.AttachedTags {
		b.Check(at.Item("attachedTags", i), func() error {
			_, err := catalog.NewTagValue(target.Value)
			if err != nil {
				return err
			}
			return catalog.CheckName("tag", target.Tag)
		})
	}
}

var (
	rulePrefix = regexp.MustCompile(`^(\w+)\[(\d+)\]: `)
	onlyMember = regexp.MustCompile(`^\{"(\w+)"`)
)

// ruleOf points from some content to the rule that an error starts by naming, if it does.
func ruleOf(content *catalog.PolicyContent, err error) bundle.Pointer {
	text, _ := catalog.NewJSON(content)
	member := onlyMember.FindStringSubmatch(string(text))
	rule := rulePrefix.FindStringSubmatch(err.Error())
	if member == nil || rule == nil {
		return ""
	}
	return bundleRoot.Key(member[1]).Key(rule[1]).Key(rule[2])
}

func grantInput(grant bundle.Grant) PrivilegeGrantInput {
	return PrivilegeGrantInput{On: SecurableRef(grant.On), Privileges: grant.Privileges, Effect: grant.Effect}
}

// checkContent normalizes a policy's content, and checks the SQL and the conditions in it.
func checkContent(ctx context.Context, content *catalog.PolicyContent) error {
	if err := makeRoomToCheck(ctx, content); err != nil {
		return err
	}
	return enforce.Check(content)
}

func makeRoomToCheck(ctx context.Context, content *catalog.PolicyContent) error {
	if _, enforcing := content.Body().(catalog.EnforcingContent); !enforcing {
		return nil
	}
	return access.MakeRoomForParser(ctx)
}
