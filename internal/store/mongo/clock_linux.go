package mongo

import "golang.org/x/sys/unix"

const countsSuspension = unix.CLOCK_BOOTTIME
