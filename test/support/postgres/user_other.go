//go:build !linux

package postgres

import "syscall"

// handOver leaves the server to the user of the tests, who must not be root. It outlives tests that crash.
func handOver(...string) (*syscall.SysProcAttr, error) { return nil, nil }
