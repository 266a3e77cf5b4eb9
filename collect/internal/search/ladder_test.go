package search

import (
	"math/rand/v2"
	"slices"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/results"
)

// A judging is told how often the load has now been measured.
type judging func(load float64, repeats int) (verdict string, near bool)

// climb runs a ladder to its end.
func climb(t *testing.T, ladder Ladder, verdictOf judging) (order []float64, found judge.Capacity) {
	t.Helper()
	var measured []Measured
	for {
		load, more := ladder.Next(measured)
		if !more {
			return order, CapacityOf(measured)
		}
		order = append(order, load)
		if len(order) > 100 {
			t.Fatalf("the ladder does not end: %v", order)
		}
		if find(measured, load) == nil {
			measured = append(measured, Measured{Outcome: judge.Outcome{Load: load}})
		}
		m := find(measured, load)
		m.Repeats++
		m.Verdict, m.NearLimit = verdictOf(load, m.Repeats)
	}
}

var users = results.UsersLoad

func upTo(capacity float64) judging {
	return func(load float64, _ int) (string, bool) {
		if load > capacity {
			return judge.Fail, false
		}
		return judge.Pass, false
	}
}

func TestLadderOrder(t *testing.T) {
	blind := func(float64, int) (string, bool) { return judge.Unknown, false }
	check := func(name string, ladder Ladder, verdictOf judging, want ...float64) {
		t.Helper()
		if got, _ := climb(t, ladder, verdictOf); !slices.Equal(got, want) {
			t.Errorf("%s: measured %v, want %v", name, got, want)
		}
	}
	search := Ladder{Kind: users, Search: true}
	check("one rung past the failure, then a gap of 4", search, upTo(41), 1, 4, 16, 32, 64, 128, 48, 40, 44)
	check("a gap of 1 below 40", search, upTo(7), 1, 4, 16, 32, 10, 7, 8)
	check("nothing passes", search, upTo(0), 1, 1)
	check("nothing fails", search, upTo(1e6), 1, 4, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096)
	check("no verdict", search, blind, 1)
	check("a list is measured whole", Ladder{Kind: users, Given: []float64{2, 8, 50, 90}}, upTo(3), 2, 8, 50, 90)
	check("a list, then a search", Ladder{Kind: users, Given: []float64{8, 50}, Search: true}, upTo(3), 8, 50, 4, 2, 3)
}

func TestSearchBracketsAnyCapacity(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		capacity := float64(random.IntN(1 << random.IntN(13)))
		_, found := climb(t, Ladder{Kind: users, Search: true}, upTo(capacity))
		brackets := found.Max <= capacity && capacity < found.FirstFail
		narrow := found.FirstFail-found.Max <= 4
		exactIfFew := capacity >= 40 || found.Max == capacity
		if !brackets || !narrow || !exactIfFew {
			t.Fatalf("capacity %v: found %+v", capacity, found)
		}
	}
}

func TestAFailBelowAPassIsMeasuredAgain(t *testing.T) {
	order, found := climb(t, Ladder{Kind: users, Search: true}, func(load float64, repeats int) (string, bool) {
		if load > 24 || load == 4 && repeats == 1 {
			return judge.Fail, false
		}
		return judge.Pass, false
	})
	if found.Max != 24 || !slices.Equal(order[:4], []float64{1, 4, 16, 4}) {
		t.Errorf("measured %v and found %+v, want 24", order, found)
	}
}

func TestSearchGoesOnWhenRepeatsFlipAVerdict(t *testing.T) {
	order, found := climb(t, Ladder{Kind: users, Search: true}, func(load float64, repeats int) (string, bool) {
		if load > 10 || load == 10 && repeats == 1 { // 10 is unlucky once
			return judge.Fail, load == 10
		}
		return judge.Pass, load == 10
	})
	want := []float64{1, 4, 16, 32, 10, 7, 8, 9, 10, 13, 11, 10}
	if !slices.Equal(order, want) || found.Max != 10 {
		t.Errorf("measured %v and found %+v, want %v and 10", order, found, want)
	}
}
