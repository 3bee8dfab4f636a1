package enforce

import (
	"fmt"

	"github.com/precept-gql/precept/internal/catalog"
)

const defaultNotice = "A policy restricts this access."

// runActions puts what an ACCESS_CONTROL policy found into the decision, as its actions and its mode say.
func (e *evaluation) runActions(policy *catalog.Policy, found finding) Outcome {
	content := policy.Content.AccessControl
	e.logAndAlert(policy, found)
	e.notify(content, found)
	if content.EnforcementMode == catalog.Monitor {
		return Monitored
	}
	e.restrictRows(policy, found)
	if !found.violated() {
		return Applied
	}
	if found.denies || content.Has(catalog.BlockAction) {
		e.deny(&Denial{Policy: policy, Detail: found.violation, Message: blockMessage(content)})
	}
	return Violated
}

func (e *evaluation) logAndAlert(policy *catalog.Policy, found finding) {
	content := policy.Content.AccessControl
	if found.violated() {
		e.decision.Violations = append(e.decision.Violations, fmt.Sprintf("policy %q: %s", policy.Name, found.violation))
	}
	alerts := found.violated() && content.Has(catalog.AlertAction)
	if alerts {
		e.decision.Alert = true
	}
	monitoredViolation := found.violated() && content.EnforcementMode == catalog.Monitor
	if content.Has(catalog.LogAction) || alerts || monitoredViolation {
		e.decision.Logged = append(e.decision.Logged, policy)
	}
}

func (e *evaluation) notify(content *catalog.AccessControlContent, found finding) {
	if !found.violated() && !found.restrictsRows() {
		return
	}
	for _, action := range content.EnforcementActions {
		if action.ActionType == catalog.NotifyAction {
			e.decision.Notices = append(e.decision.Notices, messageOr(action, defaultNotice))
		}
	}
}

// restrictRows keeps the smallest row limit, and adds the predicate: as an overlay, if the policy has a MASK action.
func (e *evaluation) restrictRows(policy *catalog.Policy, found finding) {
	limit := e.decision.MaxRows
	if found.maxRows != nil && (limit == nil || *found.maxRows < *limit) {
		e.decision.MaxRows = found.maxRows
	}
	if found.predicate == "" {
		return
	}
	content := policy.Content.AccessControl
	if content.Has(catalog.MaskAction) {
		e.overlays = append(e.overlays, overlay{policy: policy, predicate: found.predicate, columns: content.Selector().Columns})
		return
	}
	e.predicates = append(e.predicates, found.predicate)
}

// blockMessage returns the message of the first BLOCK action, if there is one.
func blockMessage(content *catalog.AccessControlContent) string {
	for _, action := range content.EnforcementActions {
		if action.ActionType == catalog.BlockAction {
			return messageOr(action, "")
		}
	}
	return ""
}

func messageOr(action *catalog.EnforcementAction, fallback string) string {
	if action.Message == nil {
		return fallback
	}
	return *action.Message
}
