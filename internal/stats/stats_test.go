package stats

import (
	"math"
	"testing"
)

func TestStudentAndWilsonMatchTheirTables(t *testing.T) {
	for freedom, want := range map[int]float64{1: 12.706, 2: 4.303, 29: 2.045, 100: 1.984} {
		if got := Student95(freedom); math.Abs(got-want) > 0.001 {
			t.Errorf("%d degrees: got %v", freedom, got)
		}
	}
	if low, high := Wilson(0, 10); low > 1e-9 || math.Abs(high-0.2775) > 0.0001 {
		t.Errorf("0 of 10: got %v to %v", low, high)
	}
}

func TestMcNemarIsExact(t *testing.T) {
	for split, want := range map[[2]int]float64{{0, 0}: 1, {3, 3}: 1, {0, 6}: 2.0 / 64, {9, 1}: 22.0 / 1024} {
		if got := McNemar(split[0], split[1]); math.Abs(got-want) > 1e-12 {
			t.Errorf("%v: got %v", split, got)
		}
	}
}
