package catalog

import (
	"encoding/json"
	"time"
)

// A Member holds a role until an instant, or for good if that is zero. Nothing happens
// at that instant: the record stays, and whoever reads it compares it with the clock.
type Member struct {
	Principal
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
}

// NewExpiry returns an instant as it is stored.
func NewExpiry(given time.Time) (time.Time, error) {
	expiry := given.UTC().Truncate(time.Millisecond)
	if expiry.Year() < 1970 || expiry.Year() > 9999 {
		return time.Time{}, Errorf(BadInput, "a membership cannot expire in the year %d; give one from 1970 to 9999", expiry.Year())
	}
	return expiry, nil
}

// ExpiredAt reports whether the membership has ended by then.
func (m Member) ExpiredAt(now time.Time) bool {
	return Membership{ExpiresAt: m.ExpiresAt}.ExpiredAt(now)
}

// A Membership is a Member as seen from the principal.
type Membership struct {
	Role      ID        `json:"role"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// ExpiredAt reports whether the membership has ended by then.
func (m Membership) ExpiredAt(now time.Time) bool {
	return !m.ExpiresAt.IsZero() && !now.Before(m.ExpiresAt)
}

// expiringMembership has the members of a Membership, without its methods.
type expiringMembership Membership

// MarshalJSON writes one that never ends as just the id of its role, as store format 1 did.
func (m Membership) MarshalJSON() ([]byte, error) {
	if m.ExpiresAt.IsZero() {
		return json.Marshal(m.Role)
	}
	return json.Marshal(expiringMembership(m))
}

// UnmarshalJSON reads both forms.
func (m *Membership) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &m.Role)
	}
	return json.Unmarshal(text, (*expiringMembership)(m))
}
