//go:build !linux

package mongotest

import "syscall"

// dieWithParent can ask for nothing here: mongod outlives tests that crash.
func dieWithParent() *syscall.SysProcAttr { return nil }
