package load

import (
	"math/rand/v2"
	"slices"
	"testing"

	"infercard/internal/slo"
)

// climb runs a ladder to its end. judge is told how often the load has now been measured.
func climb(t *testing.T, ladder Ladder, judge func(load float64, repeats int) (verdict string, near bool)) (order []float64, found slo.Capacity) {
	t.Helper()
	var known []Known
	for load, more := ladder.Next(known); more; load, more = ladder.Next(known) {
		if order = append(order, load); len(order) > 100 {
			t.Fatalf("the ladder does not end: %v", order)
		}
		i := slices.IndexFunc(known, func(k Known) bool { return k.Load == load })
		if i < 0 {
			i, known = len(known), append(known, Known{Point: slo.Point{Load: load}})
		}
		known[i].Repeats++
		known[i].Verdict, known[i].Close = judge(load, known[i].Repeats)
	}
	return order, capacityOf(known)
}

func upTo(capacity float64) func(float64, int) (string, bool) {
	return func(load float64, _ int) (string, bool) {
		if load > capacity {
			return slo.Fail, false
		}
		return slo.Pass, false
	}
}

func TestLadderOrder(t *testing.T) {
	blind := func(float64, int) (string, bool) { return slo.Unknown, false }
	for name, c := range map[string]struct {
		ladder Ladder
		judge  func(float64, int) (string, bool)
		want   []float64
	}{
		"one rung past the failure, then a gap of 4": {Ladder{Search: true}, upTo(41), []float64{1, 4, 16, 32, 64, 128, 48, 40, 44}},
		"a gap of 1 below 40":                        {Ladder{Search: true}, upTo(7), []float64{1, 4, 16, 32, 10, 7, 8}},
		"nothing passes":                             {Ladder{Search: true}, upTo(0), []float64{1, 4}},
		"nothing fails":                              {Ladder{Search: true}, upTo(1e6), []float64{1, 4, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096}},
		"no verdict":                                 {Ladder{Search: true}, blind, []float64{1}},
		"a list is measured whole":                   {Ladder{Given: []float64{2, 8, 50, 90}}, upTo(3), []float64{2, 8, 50, 90}},
		"a list, then a search":                      {Ladder{Given: []float64{8, 50}, Search: true}, upTo(3), []float64{8, 50, 4, 2, 3}},
	} {
		if got, _ := climb(t, c.ladder, c.judge); !slices.Equal(got, c.want) {
			t.Errorf("%s: measured %v, want %v", name, got, c.want)
		}
	}
}

func TestSearchBracketsAnyCapacity(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		capacity := float64(random.IntN(1 << random.IntN(13)))
		_, found := climb(t, Ladder{Search: true}, upTo(capacity))
		if found.Max > capacity || found.FirstFail <= capacity || found.FirstFail-found.Max > 4 || capacity < 40 && found.Max != capacity {
			t.Fatalf("capacity %v: found %+v", capacity, found)
		}
	}
}

func TestSearchGoesOnWhenRepeatsFlipAVerdict(t *testing.T) {
	order, found := climb(t, Ladder{Search: true}, func(load float64, repeats int) (string, bool) {
		if load > 10 || load == 10 && repeats == 1 { // 10 is unlucky once
			return slo.Fail, load == 10
		}
		return slo.Pass, load == 10
	})
	if want := []float64{1, 4, 16, 32, 10, 7, 8, 9, 10, 13, 11, 10}; !slices.Equal(order, want) || found.Max != 10 {
		t.Errorf("measured %v and found %+v, want %v and 10", order, found, want)
	}
}
