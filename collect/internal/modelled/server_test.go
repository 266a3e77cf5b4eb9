package modelled

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"infercard/collect/internal/load"
	"infercard/internal/predict"
	"infercard/internal/results"
)

func TestAStallHoldsOnlyTheWorkThatItMeets(t *testing.T) {
	once := Stall{At: 10, Seconds: 2}
	periodic := Stall{At: 10, Seconds: 2, Every: 5}
	for _, c := range []struct {
		stall          Stall
		from, to, want float64
	}{
		{once, 8, 9, 9}, {once, 9, 11, 13}, {once, 11, 11.5, 12.5}, {once, 15, 16, 16},
		{periodic, 4, 6, 6}, {periodic, 13, 14, 14}, {periodic, 21, 22, 23}, {periodic, 9, 14, 18},
	} {
		if got := c.stall.delay(c.from, c.to); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestAStallFallsInTheLevelThatIsUnderWay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	server := Server{Engine: predict.Engine{Floor: 0.01}, Stall: Stall{At: 80, Seconds: 30}}
	bench := &Bench{Server: server, Random: random}
	for i, want := range []float64{400, 200, 400} {
		level := levelOf(ProfileOf(results.Closed, promptTokens, replyTokens), 4)
		whole := load.Ending{PassAfter: time.Minute}
		bench.measure(&level, 1.28, whole)
		if math.Abs(*level.OutputTokS/want-1) > 0.02 {
			t.Errorf("level %d wrote %v tok/s, want %v", i, *level.OutputTokS, want)
		}
	}
}
