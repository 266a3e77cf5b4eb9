package workload

import (
	"math"
	"slices"
	"testing"
)

func TestADealerKeepsTheSharesAndMixesTheOrder(t *testing.T) {
	const requests = 20_000
	dealer := NewDealer([]float64{0.8, 0.2}, 1, requests)
	var counts [2]int
	var pairs, last int
	for range requests {
		class, index := dealer.Next()
		if index != counts[class] {
			t.Fatalf("index %d after %d", index, counts[class])
		}
		counts[class]++
		pairs += class * last
		last = class
	}
	// Independent arrivals would put one rare request after another a fifth of the time.
	if together := float64(pairs) / float64(counts[1]); counts[1] != requests/5 || math.Abs(together-0.2) > 0.02 {
		t.Error(counts, together)
	}
}

func TestPeopleAreApportioned(t *testing.T) {
	for people, want := range map[int][]int{3: {1, 1, 1}, 10: {7, 2, 1}, 100: {75, 24, 1}} {
		if got := Apportion(people, []float64{0.75, 0.24, 0.01}); !slices.Equal(got, want) {
			t.Errorf("%d people: %v", people, got)
		}
	}
}
