package render

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"slices"
	"testing"

	"infercard/internal/testenv"
	"infercard/render/internal/board"
)

// The answers in it were worked out by hand, and McNemar's p in exact integers. A standing omits its zeros.
const vectorsFile = "internal/board/testdata/vectors.json"

func read(t *testing.T, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestVectorsInGo(t *testing.T) {
	type printed struct {
		Value    float64
		Standing board.Standing
		Rates    bool
		Text     string
	}
	var vectors struct {
		Judge []struct {
			Name, By  string
			Entries   []board.Entry
			Terms     board.Terms
			Order     []int
			Standings []board.Standing
		}
		Figure, Dollars, Capacity, Rank []printed
	}
	if err := json.Unmarshal(read(t, vectorsFile), &vectors); err != nil || len(vectors.Judge) == 0 {
		t.Fatal("no vectors:", err)
	}
	for _, v := range vectors.Judge {
		standings, order, by := board.Judge(v.Entries, v.Terms)
		for i := range standings {
			standings[i].Cost = math.Round(standings[i].Cost*1e9) / 1e9
		}
		if by != v.By || !slices.Equal(order, v.Order) || !slices.Equal(standings, v.Standings) {
			t.Errorf("%s: got %s %v %+v", v.Name, by, order, standings)
		}
	}
	check := func(cases []printed, text func(printed) string) {
		for _, v := range cases {
			if got := text(v); got != v.Text {
				t.Errorf("got %q for %+v", got, v)
			}
		}
	}
	check(vectors.Figure, func(v printed) string { return figure(v.Value) })
	check(vectors.Dollars, func(v printed) string { return dollars(v.Value) })
	check(vectors.Capacity, func(v printed) string { return capacity(v.Standing, v.Rates) })
	check(vectors.Rank, func(v printed) string { return rank(v.Standing.Rank, v.Standing.Tied) })
}

func TestVectorsAndFrontierInJavaScript(t *testing.T) {
	node := exec.CommandContext(t.Context(), testenv.Program(t, "node"), "-", vectorsFile)
	node.Stdin = bytes.NewReader(slices.Concat(read(t, "../theme/static/judge.js"), read(t, "../theme/static/format.js"), read(t, "testdata/vectors.js")))
	if out, err := node.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
