//go:build linux || darwin

package mongo

import (
	"time"

	"golang.org/x/sys/unix"
)

func clock() instant {
	var reading unix.Timespec
	if err := unix.ClockGettime(countsSuspension, &reading); err != nil {
		panic(err) // every supported kernel has this clock
	}
	return time.Duration(reading.Nano())
}
