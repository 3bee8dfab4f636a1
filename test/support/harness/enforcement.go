package harness

import "github.com/tidwall/gjson"

// audience returns a member as a RuleAudienceInput.
func audience(member string) M {
	if principal := Principal(member); principal["type"] == "GROUP" {
		return M{"groups": principal["name"]}
	}
	return M{"users": member}
}

// Mask returns the member `content` of a policy with one mask rule. more goes into that content.
func Mask(member, maskType string, more ...M) M {
	return M{"content": M{"columnMask": merged(M{"masks": M{"audience": audience(member), "maskType": maskType}}, more...)}}
}

// Filter returns the member `content` of a policy with one filter rule. An empty expression gives all rows.
func Filter(member, expression string, more ...M) M {
	rule := M{"audience": audience(member)}
	if expression != "" {
		rule["expression"] = expression
	}
	return M{"content": M{"rowFilter": merged(M{"filters": rule}, more...)}}
}

// Control returns the member `content` of an ACCESS_CONTROL policy with some actions.
func Control(members M, actions ...string) M {
	list := make([]M, len(actions))
	for i, action := range actions {
		list[i] = M{"actionType": action}
	}
	return M{"content": M{"accessControl": merged(M{"enforcementActions": list}, members)}}
}

// Enforce creates a policy and attaches it to an object, or to a tag if the target is such as "TAG pii".
func (c *Caller) Enforce(name, target string, more ...M) gjson.Result {
	c.t.Helper()
	c.CreatePolicy(name, more...)
	if on := Ref(target); on["type"] == "TAG" {
		return c.AttachToTag(on["fullName"].(string), name)
	}
	return c.Attach(target, name)
}
