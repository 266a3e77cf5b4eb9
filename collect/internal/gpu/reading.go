package gpu

// NVML's bits for the clock events that count as throttling.
const (
	hardwareSlowdown        = 0x8
	softwareThermalSlowdown = 0x20
	hardwareThermalSlowdown = 0x40
	powerBrakeSlowdown      = 0x80
)

// Slowdowns is the mask of all the clock events that count as throttling.
const Slowdowns = hardwareSlowdown | softwareThermalSlowdown | hardwareThermalSlowdown | powerBrakeSlowdown

// A Reading is the state of a set of GPUs. A figure is nil unless every one of them reports it.
type Reading struct {
	EnergyJ       *float64 // since the driver was loaded
	Watts         *float64
	Utilisation   *float64 // the mean, from 0 to 1
	MemoryUsedMiB *float64
	// Throttled means slowed by heat or a power brake. Running at the power limit is normal, and does not count.
	Throttled *bool
}

// Read sums the GPUs' meters.
func (s Set) Read() Reading {
	if len(s) == 0 {
		return Reading{}
	}
	total := s[0].sensor.read()
	for _, device := range s[1:] {
		next := device.sensor.read()
		total = Reading{
			EnergyJ:       combine(total.EnergyJ, next.EnergyJ, add),
			Watts:         combine(total.Watts, next.Watts, add),
			Utilisation:   combine(total.Utilisation, next.Utilisation, add),
			MemoryUsedMiB: combine(total.MemoryUsedMiB, next.MemoryUsedMiB, add),
			Throttled:     combine(total.Throttled, next.Throttled, func(a, b bool) bool { return a || b }),
		}
	}
	if total.Utilisation != nil {
		*total.Utilisation /= float64(len(s))
	}
	return total
}

func add(a, b float64) float64 { return a + b }

func combine[T any](a, b *T, merge func(T, T) T) *T {
	if a == nil || b == nil {
		return nil
	}
	return new(merge(*a, *b))
}
