package wiretime

import (
	"testing"
	"time"
)

func TestAClockStepNeverReachesALag(t *testing.T) {
	const began = int64(1e18)
	const second = int64(time.Second)
	for name, c := range map[string]struct {
		stamp, now int64
		want       time.Duration
	}{
		"no step":                    {began + second - 300, began + second, 300},
		"no stamp":                   {0, began + second, -1},
		"forward, after the arrival": {began + second - 300, began + second + 1e5, -1},
		"forward, before it":         {began + 61*second - 300, began + 61*second, -1},
		"back, after the arrival":    {began + second - 5e6, began + second - 1e6, -1},
		"forward and back again":     {began + 60*second, began + second, -1},
	} {
		if got := lagOf(c.stamp, began, c.now, time.Second); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
