package collect

import (
	"cmp"
	"fmt"
	"runtime"

	"infercard/internal/figure"
	"infercard/internal/plan"
)

// baseCPUs are for the engine's front end and scheduler, and for this program. Each GPU's worker needs one more.
const baseCPUs = 4

// usableCPUs heeds this process's affinity and its cgroup's quota, as Go's default for GOMAXPROCS does.
func usableCPUs(getenv func(string) string) int {
	if getenv("GOMAXPROCS") != "" { // it binds this program, and not the server
		return runtime.NumCPU()
	}
	return runtime.GOMAXPROCS(0)
}

// cpuWarning is empty unless a launched server would be short of CPUs for its GPUs.
func cpuWarning(pair plan.Pair, machineHasGPUs bool, cpus int) string {
	gpus := cmp.Or(pair.Hardware.GPUs, len(pair.Hardware.Devices))
	if gpus == 0 && machineHasGPUs {
		spec := pair.Server
		gpus = max(1, spec.TP) * max(1, spec.PP) * max(1, spec.DP)
	}
	needed := baseCPUs + gpus
	if gpus == 0 || cpus >= needed {
		return ""
	}
	const warning = "Warning: a server on %s needs at least %d CPUs, and can use %d, so its figures may be those of " +
		"a starved server. Give it more; under Slurm, with --cpus-per-task"
	return fmt.Sprintf(warning, figure.Plural(gpus, "GPU"), needed, cpus)
}
