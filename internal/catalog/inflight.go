package catalog

// Limits on all requests together.
const (
	MaxStreams           = 2000 // WebSockets and event streams
	MaxBodyBytesInFlight = 64 << 20
)
