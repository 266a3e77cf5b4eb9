package collect

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/results"
	"infercard/internal/sim"
)

// freezing holds each request until the time that frozenUntil gives, for so many in flight.
func freezing(config sim.Config, frozenUntil func(inFlight int) time.Time) http.Handler {
	server := sim.New(config)
	var inFlight atomic.Int64
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			defer inFlight.Add(-1)
			time.Sleep(time.Until(frozenUntil(int(inFlight.Add(1)))))
		}
		server.ServeHTTP(w, r)
	})
}

func TestAServerThatFreezesNowAndThenIsHeldToTheLoadAtWhichItDoesNot(t *testing.T) {
	for _, c := range []struct {
		plan               string
		itl, freeze, every time.Duration
	}{
		{"", time.Second, 4 * time.Second, 80 * time.Second},
		{`duration = "2s"; users = [4, 10]; search = true`, 500 * ms, 4 * time.Second, 8 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			var lastBusy atomic.Int64
			frozenUntil := func(inFlight int) time.Time {
				if inFlight >= 8 {
					lastBusy.Store(time.Now().UnixMilli())
				}
				if time.Since(time.UnixMilli(lastBusy.Load())) > 2*time.Second {
					return began
				}
				return began.Add(time.Since(began).Truncate(c.every) + c.freeze)
			}
			config := sim.Config{TTFT: 50 * ms, ITL: c.itl, Slowdown: c.itl / 10}
			f := newFixture(t, freezing(config, frozenUntil))
			slowAbove13 := fmt.Sprintf(`profiles = "p-20-2"; slo = { ttft_p99 = "2s", itl_p50 = "%v" }`, c.itl*9/4)
			p := f.collect(slowAbove13, c.plan).Explained[0]
			if *p.MaxUsers != 7 {
				t.Errorf("%q: %d users\n%s", c.plan, *p.MaxUsers, f.output())
			}
		})
	}
}

func evenTrace(t *testing.T, requests int, gap time.Duration) (plan string) {
	var lines strings.Builder
	for i := range requests {
		fmt.Fprintf(&lines, `{"timestamp": %d, "input_length": 20, "output_length": 2}`+"\n", int(gap.Milliseconds())*i)
	}
	path := filepath.Join(t.TempDir(), "trace.jsonl")
	write(t, path, lines.String())
	return fmt.Sprintf("profiles = 'day'; search = true; [profile.day]; speeds = [5]; trace = %q", path)
}

func TestAShortTraceHoldsOnlyASpeedThatCouldLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(sim.Config{TTFT: 360 * ms, ITL: 40 * ms, Slots: 4}))
		p := f.collect(evenTrace(t, 35, time.Second)).Explained[0]
		if speed := *p.MaxSpeed; speed < 9.5 || speed > 10.2 {
			t.Errorf("speed %v, where 10 fills the slots\n%s", speed, f.output())
		}
		f.passesCheck()
	})
}

func TestOneFreezeDoesNotSetATracesSpeed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var thaw atomic.Pointer[time.Time]
		frozenUntil := func(inFlight int) time.Time {
			if inFlight > 3 {
				thaw.CompareAndSwap(nil, new(time.Now().Add(3*time.Second)))
			}
			return results.OrZero(thaw.Load())
		}
		f := newFixture(t, freezing(sim.Config{TTFT: 960 * ms, ITL: 40 * ms, Slots: 13}, frozenUntil))
		p := f.collect(evenTrace(t, 20, time.Second)).Explained[0]
		within(t, "the speed", *p.MaxSpeed, 13, 0.05)
	})
}
