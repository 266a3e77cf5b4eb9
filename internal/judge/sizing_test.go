package judge

import (
	"math/rand/v2"
	"testing"

	"infercard/internal/results"
)

// holding passes one load and fails another.
func holding(pass, fail, price float64) Entry {
	level := Point{Load: pass, InFlight: pass, RequestS: pass / 10, TokS: pass, Scatter: leastScatter}
	return Entry{Levels: []Point{level, {Load: fail, FailsAnySLO: true}}, Price: price, Complete: true}
}

func TestMonthlyCostsTieWhereTheirRangesMeet(t *testing.T) {
	entries := []Entry{holding(40, 41, 1), holding(32, 64, 1), holding(32, 33, 1)}
	got := Rank(entries, View{Need: 1000}).Standings
	if got[0].Label() != "=1" || got[1].Label() != "=1" || got[2].Label() != "3" {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyRandomArrivalsSizeARate(t *testing.T) {
	for arrivals, want := range map[string]float64{results.Poisson: 4, results.Paused: 4, results.Closed: 0} {
		level := results.Level{Users: new(8), Rate: new(4.0)}
		level.Arrivals = arrivals
		level.RequestS = new(4.0)
		entry := Entry{Levels: []Point{newPoint(&Level{Level: level})}, Price: 1}
		if got := entry.Standing(View{Need: 10, Unit: "rps"}).Machines; got != want {
			t.Errorf("%s: got %v machines", arrivals, got)
		}
	}
}

// The truth is the monthly cost of sizing for each volume in turn.
func TestABreakEvenHoldsAtEveryVolume(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	entry := holding(40, 41, 2)
	for range 300 {
		view := View{Unit: "rps", Headroom: new(random.Float64() / 2), Spare: random.IntN(2) == 0}
		steadiness := 1 - random.Float64()/2
		perKRequest := 0.1 + random.Float64()
		at := func(volume float64) *BreakEven {
			view.Average = volume / secondsADay
			view.Need = view.Average / steadiness
			return entry.BreakEven(view, perKRequest)
		}
		wins := func(volume float64) bool { return at(volume).monthly < at(volume).apiMonthly }
		b := at(1)
		for range 50 {
			volume := 40 * b.RequestsADay * random.Float64()
			mustLose := b.AlwaysAbove == nil || volume < b.firstAbove
			if mustLose && wins(volume) || !mustLose && volume > *b.AlwaysAbove && !wins(volume) {
				t.Fatalf("%q is false at %v", b.InWords("M", "A"), volume)
			}
		}
		const hair = 1e-9
		if b.AlwaysAbove != nil && (wins(*b.AlwaysAbove*(1-hair)) || !wins(b.firstAbove*(1+hair))) {
			t.Fatalf("%q is not tight", b.InWords("M", "A"))
		}
	}
}
