//go:build !linux

package daemon

import "os/exec"

// endWithParent has no means here, so a server outlives tests that crash.
func endWithParent(*exec.Cmd) {}
