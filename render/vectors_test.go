package render

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/testenv"
)

// The answers in it were worked out by hand, and McNemar's p in exact integers. A standing omits its zeros.
const vectorsFile = "../internal/judge/testdata/vectors.json"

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
		Standing judge.Standing
		Step     float64
		Text     string
	}
	var vectors struct {
		Judge []struct {
			Name, By  string
			Entries   []judge.Entry
			Terms     judge.View
			Order     []int
			Standings []judge.Standing
		}
		Figure, Dollars, Capacity, Rank []printed
	}
	err := json.Unmarshal(read(t, vectorsFile), &vectors)
	if err != nil || len(vectors.Judge) == 0 {
		t.Fatal("no vectors:", err)
	}
	for _, v := range vectors.Judge {
		ranking := judge.Rank(v.Entries, v.Terms)
		standings, order, by := ranking.Standings, ranking.Order, ranking.By
		for i := range standings {
			standings[i].PerKRequest = 0 // the generated boards hold it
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
	check(vectors.Figure, func(v printed) string { return figure.Brief(v.Value) })
	check(vectors.Dollars, func(v printed) string { return figure.Dollars(v.Value) })
	check(vectors.Capacity, func(v printed) string { return v.Standing.Text(v.Step, figure.Brief) })
	check(vectors.Rank, func(v printed) string { return v.Standing.Label() })
}

func TestVectorsAndFrontierInJavaScript(t *testing.T) {
	checkInNode(t, "testdata/vectors.js", vectorsFile)
}

// checkInNode runs a script of checks after the theme's scripts that need no page.
func checkInNode(t *testing.T, checks, vectors string) {
	t.Helper()
	var source []byte
	const scripts = "format typed judge predicting answer paired drift breakeven comparison verdict several"
	for name := range strings.FieldsSeq(scripts) {
		source = append(source, withRules(name+".js", read(t, "../theme/static/"+name+".js"))...)
	}
	source = append(source, read(t, "testdata/prelude.js")...)
	source = append(source, read(t, checks)...)
	node := exec.CommandContext(t.Context(), testenv.Program(t, "node"), "-", vectors)
	node.Stdin = bytes.NewReader(source)
	out, err := node.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Logf("%s", out)
}

// checkGeneratedInNode hands the checks some cases, each with Go's answers.
func checkGeneratedInNode(t *testing.T, checks string, cases any) {
	t.Helper()
	data, err := json.Marshal(cases)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "vectors.json")
	if err := os.WriteFile(file, data, 0o644); err != nil {
		t.Fatal(err)
	}
	checkInNode(t, checks, file)
}

// dice make the same choices on every run.
type dice struct{ *rand.Rand }

func newDice() dice { return dice{rand.New(rand.NewPCG(1, 2))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func justAbove(value float64) float64 { return math.Nextafter(value, math.Inf(1)) }

func justBelow(value float64) float64 { return math.Nextafter(value, 0) }
