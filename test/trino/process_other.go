//go:build !linux

package trino

import "syscall"

// endsWithParent has no means here, so the server outlives tests that crash.
func endsWithParent() *syscall.SysProcAttr { return nil }
