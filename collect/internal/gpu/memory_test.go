package gpu

import (
	"math"
	"testing"
)

func TestMemoryComesFromTheMachineOrTheName(t *testing.T) {
	laptop := Set{{Name: "NVIDIA GeForce RTX 4060", MemoryMiB: 8192}}
	for _, c := range []struct {
		model, label string
		here         Set
		least, most  float64
	}{
		{"H100 80GB", "big", laptop, 80, 80},
		{"H100", "big", Set{{Name: "NVIDIA H100 NVL", MemoryMiB: 95830}}, 94, 94},
		{"A100", "", nil, 40, 80},
		{"", "l40s-x2", laptop, 45, 45},
		{"", "8xH200", nil, 140, 140},
		{"", "mine", laptop, 8, 8},
		{"RTX A6000 48GB", "", nil, 45, 48},
		{"MI300X", "", laptop, 0, 0},
		{"", "box-128gb", nil, 0, 0},
		{"", "", nil, 0, 0},
	} {
		least, most := MemoryGiB(c.model, c.label, c.here)
		if math.Round(least) != c.least || math.Round(most) != c.most {
			t.Errorf("%+v: %v to %v", c, least, most)
		}
	}
}
