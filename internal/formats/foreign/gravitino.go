package foreign

import (
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/document"
)

var gravitinoTypes = map[string]func(*mapping) catalog.PolicyContent{
	string(catalog.Custom):     customContent,
	string(catalog.Compaction): compactionContent,
	string(catalog.Encryption): encryptionContent,
}

// GravitinoDefinition reads the body of Gravitino's request to create a policy. The
// definition is of use only if there are no problems, and has yet to be normalized.
func GravitinoDefinition(body *document.Value) (definition catalog.Definition, warnings, problems []document.Remark) {
	var found report
	m, name := found.openPolicy(body)
	definition = catalog.Definition{Name: name, Comment: m.optional("comment"), Enabled: m.flag("enabled", true)}
	content := typedContent(m, "content")
	if content != nil {
		definition.Content = *content
	}
	m.skip("audit", "inherited") // of a policy that was read from Gravitino
	m.close()
	return definition, byLine(found.warnings), byLine(found.problems)
}

func isGravitinoAnswer(root *document.Value) bool {
	code := root.Get("code")
	return code != nil && code.Kind == document.Number
}

// gravitinoAnswer reads what Gravitino answers to a request for one policy, or for a list with details.
func (c *converter) gravitinoAnswer(root *document.Value) {
	m := c.open(root, "an answer", "")
	policies := m.items("policies")
	if m.has("policy") {
		policies = append(policies, root.Get("policy"))
	}
	switch {
	case m.integer("code", 0) != 0:
		m.refuse("code", "this is an error of Gravitino's, and no policy: %.300q", m.text("message"))
	case !m.has("policies") && !m.has("policy"):
		m.refuse("", "this answer of Gravitino's has no policies in it; ask for them with ?details=true")
	default:
		m.close()
		c.policies(policies)
	}
}

// typedContent reads the content under a key, as the policyType beside it says. It returns nil if either is lacking.
func typedContent(m *mapping, key string) *catalog.PolicyContent {
	m.need(key)
	read := choice(m, "policyType", m.required("policyType"), gravitinoTypes)
	if read == nil || !m.has(key) {
		return nil
	}
	content := m.child(key)
	defer content.close()
	return new(read(content))
}

func customContent(m *mapping) catalog.PolicyContent {
	content := &catalog.CustomContent{Types: []catalog.ObjectType{}, CustomRules: m.json("customRules"), Facts: m.json("properties")}
	m.need("supportedObjectTypes")
	for _, name := range m.texts("supportedObjectTypes") {
		objectType, err := catalog.ParseObjectType(name)
		if err != nil {
			m.refuse("supportedObjectTypes", "%v", err)
		}
		content.Types = append(content.Types, objectType)
	}
	return catalog.PolicyContent{Custom: content}
}

func compactionContent(m *mapping) catalog.PolicyContent {
	return catalog.PolicyContent{IcebergCompaction: &catalog.CompactionContent{
		MinDataFileMse:         m.whole("minDataFileMse", 64),
		MinDeleteFileNumber:    m.whole("minDeleteFileNumber", 64),
		DataFileMseWeight:      m.whole("dataFileMseWeight", 64),
		DeleteFileNumberWeight: m.whole("deleteFileNumberWeight", 64),
		MaxPartitionNum:        m.whole("maxPartitionNum", 64),
		RewriteOptions:         m.json("rewriteOptions"),
	}}
}

func encryptionContent(m *mapping) catalog.PolicyContent {
	m.need("schemaVersion")
	version := m.integer("schemaVersion", 1)
	if version != 1 {
		m.refuse("schemaVersion", "schemaVersion is %d, but only 1 is known", version)
	}
	content := &catalog.EncryptionContent{AllowedKeys: []catalog.KmsKey{}, Required: new(m.flag("required", true))}
	enforcement := m.optional("enforcement")
	switch {
	case enforcement == nil, *enforcement == "report":
		content.Enforcement = catalog.Report
	case *enforcement == "deny-create":
		content.Enforcement = catalog.DenyCreate
	default:
		m.refuse("enforcement", "enforcement is %.80q; use report or deny-create", *enforcement)
	}
	for _, key := range m.children("allowedKeys") {
		content.AllowedKeys = append(content.AllowedKeys, catalog.KmsKey{Provider: key.required("provider"), KeyID: key.required("keyId")})
		key.close()
	}
	return catalog.PolicyContent{IcebergEncryption: content}
}
