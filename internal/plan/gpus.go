package plan

import (
	"cmp"
	"fmt"

	"infercard/internal/engine"
)

// checkParallelism holds a launch to its hardware's GPUs, as the card counts and prices them all.
func (s *source) checkParallelism(pair Pair, placeOf func(string) string) {
	const (
		tooFewGPUs    = "pair %s needs %d GPUs for its tp, pp and dp, and its hardware has %d; set gpus"
		idleGPUs      = "pair %s would use %d of its %d GPUs, and its card would count and price them all; %s"
		tooFewDevices = "list them all in devices, or lower gpus and price"
		wrongEP       = "vLLM spreads experts over tp × dp, which is %d for pair %s; give that"
	)
	spec := pair.Server
	if !spec.CanLaunch() {
		return
	}
	devices := len(pair.Hardware.Devices)
	gpus := cmp.Or(pair.Hardware.GPUs, devices)
	used, isKnown := spec.GPUsUsed()
	if !isKnown {
		used = spec.PlannedGPUs()
	}
	switch {
	case gpus > 0 && used > gpus:
		s.addf(placeOf("tp"), tooFewGPUs, pair.Name, used, gpus)
	case isKnown && used < gpus:
		s.addf(placeOf("gpus"), idleGPUs, pair.Name, used, gpus, idleRemedy(spec, gpus))
	case devices > 0 && devices < gpus:
		s.addf(placeOf("devices"), idleGPUs, pair.Name, devices, gpus, tooFewDevices)
	}
	width := max(1, spec.TP) * max(1, spec.DP)
	if spec.EP > 1 && spec.EP != width && spec.Engine == engine.Default() {
		s.addf(placeOf("ep"), wrongEP, width, pair.Name)
	}
}

func idleRemedy(spec engine.Spec, gpus int) string {
	const otherwise = ", or give it a hardware entry with fewer gpus and their price"
	if spec.PlannedGPUs() == gpus { // the plan's keys are right, and do not reach the engine
		const agree = "make its args, sweep or command agree with tp, pp and dp (a command takes {tp}, {pp} and {dp})"
		return agree + otherwise
	}
	return fmt.Sprintf("set tp = %d (or tp, pp and dp that multiply to %d)", gpus, gpus) + otherwise
}
