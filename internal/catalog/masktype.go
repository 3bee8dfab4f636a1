package catalog

// A MaskType says what becomes of a column's values.
type MaskType string

// The types of mask.
const (
	Redact       MaskType = "REDACT"
	ShowFirst4   MaskType = "SHOW_FIRST_4"
	ShowLast4    MaskType = "SHOW_LAST_4"
	Hash         MaskType = "HASH"
	DateShowYear MaskType = "DATE_SHOW_YEAR"
	Nullify      MaskType = "NULLIFY"
	CustomMask   MaskType = "CUSTOM"
	NoMask       MaskType = "NONE"
)
