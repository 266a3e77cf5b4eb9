package diagnose

import (
	"fmt"
	"math"
	"slices"
	"time"

	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// nextStep says what to try when even the lightest load fails, or a load fails by its errors.
// In a mix, the limits are those of one class.
func nextStep(lightest judge.Level, limits slo.SLO, class string) string {
	if lightest.Failing() {
		return "Too many of its requests failed: mend the error under the table first."
	}
	remedy := "try a lighter load."
	if results.OrZero(lightest.Users) == 1 {
		remedy = "try shorter prompts, a smaller model or faster hardware."
	}
	if slo.FailsAnySLO(lightest.Figures) {
		return "No limit would let it pass: " + remedy
	}
	if lightest.Stopped != "" {
		return "Measure with --thorough to learn which limits it would keep, or " + remedy
	}
	if len(lightest.FailedClasses()) > 1 {
		return "Loosen the slo of each class that fails, or " + remedy
	}
	looser := limitsThatPass(lightest.Figures, limits)
	setting := "--slo " + looser.String()
	if class != "" {
		setting = fmt.Sprintf("slo = %q in [profile.%s]", looser, class)
	}
	return "It would pass with " + setting + ". If that is too slow, " + remedy
}

// limitsThatPass raises each broken limit to a round time with some room for noise.
func limitsThatPass(f results.Figures, limits slo.SLO) slo.SLO {
	const headroom = 1.1
	looser := slices.Clone(limits)
	for i, limit := range limits {
		ms := results.OrZero(limit.Value(f))
		if ms > limit.Millis() {
			looser[i].Max = roundUpToTwoDigits(ms * headroom)
		}
	}
	return looser
}

func roundUpToTwoDigits(ms float64) time.Duration {
	nanos := ms * float64(time.Millisecond)
	step := math.Pow10(int(math.Log10(nanos)) - 1)
	return time.Duration(math.Ceil(nanos/step) * step)
}
