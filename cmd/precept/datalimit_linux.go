package main

import (
	"math"
	"syscall"
)

// dataLimit returns the cap that `ulimit -d` or systemd's LimitDATA has set.
func dataLimit() (bytes int64, capped bool) {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_DATA, &limit); err != nil || limit.Cur > math.MaxInt64 {
		return 0, false
	}
	return int64(limit.Cur), true
}
