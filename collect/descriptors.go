package collect

import (
	"math"
	"syscall"

	"infercard/internal/badinput"
	"infercard/internal/plan"
)

// spareDescriptors covers the run's files, and the connections for metrics and health.
const spareDescriptors = 64

// mostStreams is how many connections this process can hold. Go has already raised its soft limit to the hard one.
func mostStreams() int {
	limit := syscall.Rlimit{Cur: math.MaxInt32}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // with no answer, there is no known limit
	open := int(min(limit.Cur, math.MaxInt32))
	return max(1, open-spareDescriptors)
}

// checkDescriptors keeps the client's own limit from being recorded as the server's failures.
func checkDescriptors(profile plan.Profile, users int) error {
	if !profile.LoadKind().SetsInFlight { // a user holds a connection only during a reply
		users = min(users, profile.MaxInFlight)
	}
	if most := mostStreams(); users > most {
		const tooMany = "%d users need as many connections, and the limit on open files allows %d"
		return badinput.Errorf(tooMany+"; raise it with ulimit -n", users, most)
	}
	return nil
}
