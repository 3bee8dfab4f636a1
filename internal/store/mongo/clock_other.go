//go:build !linux && !darwin

package mongo

import "time"

var started = time.Now().Add(-time.Hour)

// clock is Go's own, which on Windows counts the time spent suspended.
func clock() instant { return time.Since(started) }
