package drift

import (
	"fmt"
	"strings"
	"testing"

	"infercard/internal/results"
)

const promptsInRun = 20

func spelled(texts ...string) (tokens []results.Token) {
	for _, text := range texts {
		tokens = append(tokens, results.Token{Text: text, Top: map[string]float64{text: -0.7}})
	}
	return tokens
}

// runOf gives the first prompt one reply, and all the others another.
func runOf(first, others []results.Token) []Prompt {
	var samples []results.Sample
	for i := range promptsInRun * Passes {
		sample := results.Sample{ID: fmt.Sprint(i / Passes), Index: i / Passes, Attempt: i % Passes, Tokens: others}
		if sample.Index == 0 {
			sample.Tokens = first
		}
		samples = append(samples, sample)
	}
	return Prompts(results.Score{Verdicts: strings.Repeat("1", promptsInRun)}, samples)
}

func TestOnlyTheModelCanMakeRepliesDiffer(t *testing.T) {
	usual := spelled("Red", " fox", "es")
	unspelled := []results.Token{{Text: "Red foxes"}}
	storedByAnOlderRun := results.Token{Text: "es", Top: map[string]float64{"es": 0}}
	speculated := append(spelled("Red"), results.Token{Text: " fox"}, storedByAnOlderRun)
	for name, c := range map[string]struct {
		b              []Prompt
		differs, hasKL bool
	}{
		"speculated":     {runOf(speculated, speculated), false, true},
		"text alone":     {runOf(unspelled, unspelled), false, false},
		"one odd reply":  {runOf(unspelled, usual), false, true},
		"an end mark":    {runOf(usual, spelled("Red", " fox", "es", "")), false, true},
		"a first space":  {runOf(usual, spelled(" Red", " fox", "es")), false, true},
		"an early end":   {runOf(usual, spelled("Red", "")), true, true},
		"another token":  {runOf(usual, spelled("Red", " box", "es")), true, true},
		"another letter": {runOf(unspelled, []results.Token{{Text: "Red boxes"}}), true, false},
	} {
		got := Compare(runOf(usual, usual), c.b)
		disagrees := got.Distance.Disagreement.Value > 0
		if got.Differs != c.differs || disagrees != c.differs || (got.Distance.KL != nil) != c.hasKL {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
