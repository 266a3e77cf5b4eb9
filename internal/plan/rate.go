package plan

import (
	"cmp"
	"fmt"
	"time"
)

// maxRequests is the most that one level may send, since each keeps a row in memory.
const maxRequests = 10_000_000

// CheckRate refuses a rate at which a level would send more requests than can be kept.
func (p Profile) CheckRate(rate float64) error {
	const remedy = "lower the rate or the duration"
	var none time.Duration
	seconds := cmp.Or(p.Warmup, &none).Seconds() + cmp.Or(p.Duration, new(time.Minute)).Seconds()
	if requests := rate * seconds; requests > maxRequests {
		const tooMany = "%v requests a second would send %.0f in one level, and the limit is %d; %s"
		return fmt.Errorf(tooMany, rate, requests, maxRequests, remedy)
	}
	return nil
}
