package ifeval

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"infercard/internal/badinput"
)

func parse(t testing.TB, id, kwargs string) (*Checker, error) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(kwargs))
	decoder.UseNumber()
	var values map[string]any
	if err := decoder.Decode(&values); err != nil {
		t.Fatal(err)
	}
	return New([]string{id}, []map[string]any{values})
}

func checker(t testing.TB, id, kwargs string) *Checker {
	t.Helper()
	c, err := parse(t, id, kwargs)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// everyExample is one checker with all the examples' instructions.
func everyExample(t testing.TB) *Checker {
	all := new(Checker)
	for _, e := range examples {
		all.rules = append(all.rules, checker(t, e.id, e.kwargs).rules...)
	}
	return all
}

func TestEveryInstruction(t *testing.T) {
	untested := maps.Clone(instructions)
	for _, e := range examples {
		delete(untested, e.id)
		c := checker(t, e.id, e.kwargs)
		for _, text := range slices.Concat(e.pass, e.fail, texts{"", " \n\x1c"}) {
			got := c.Strict(text)[0]
			want := slices.Contains(e.pass, text)
			if got != want {
				t.Errorf("%s %s on %q = %t, want %t", e.id, e.kwargs, text, got, want)
			}
		}
	}
	if len(instructions) != 25 || len(untested) > 0 {
		t.Errorf("%d instructions, want 25; no example for %v", len(instructions), slices.Collect(maps.Keys(untested)))
	}
}

func TestCountSentences(t *testing.T) {
	for text, want := range map[string]int{
		"One line\nand another":             1,
		"Dr. Smith met J. Bach. They sang.": 2,
		"Really?! Yes.":                     2,
		`"Stop." He did.`:                   2,
		"Wait... what happened?":            1,
		"See example.com for more.  \n":     1,
		"**It ended.**":                     2, // NLTK's count
	} {
		if got := countSentences(text, 100); got != want {
			t.Errorf("%q has %d sentences, want %d", text, got, want)
		}
	}
}

func TestLongVariedTextIsNotEveryLanguage(t *testing.T) {
	const letters = "etaoinshrdlucmfwyp  "
	random := rand.New(rand.NewPCG(1, 0))
	text := []byte(strings.Repeat(english+" ", 5))
	for range 8000 {
		text = append(text, letters[random.IntN(len(letters))])
	}
	for _, code := range []string{"fi", "pl", "sw"} {
		if inLanguage(string(text), code) {
			t.Errorf("the text passed as %s", code)
		}
	}
}

func TestLoose(t *testing.T) {
	c := checker(t, "startend:quotation", `{}`)
	for text, want := range map[string]bool{
		"Sure:\n\"a\"":          true,
		"\"a\"\nBye":            true,
		"Sure:\n**\"a\"**\nBye": true,
		`*"a"*`:                 true,
		"Sure:\nHere:\n\"a\"":   false,
	} {
		strict, loose := c.Strict(text)[0], c.Loose(text)[0]
		if strict || loose != want {
			t.Errorf("%q: strict %t and loose %t, want false and %t", text, strict, loose, want)
		}
	}
	if checker(t, "punctuation:no_comma", `{}`).Loose("a, b\n")[0] {
		t.Error("the blank text left by dropping the only line passed")
	}
}

func TestBadArguments(t *testing.T) {
	for _, c := range []struct{ id, kwargs, want string }{
		{"punctuation:no_commas", `{}`, `did you mean "punctuation:no_comma"`},
		{"keywords:existence", `{"keywords": null}`, "kwargs lacks keywords"},
		{"keywords:existence", `{"keywords": ["a", 1]}`, "a list of words"},
		{"startend:end_checker", `{"end_phrase": " "}`, "end_phrase"},
		{"length_constraints:number_words", `{"num_words": 2.5, "relation": "at least"}`, "a whole number"},
		{"length_constraints:number_words", `{"num_words": 2, "relation": ["over"]}`, `"at least" or "less than"`},
		{
			id:     "length_constraints:nth_paragraph_first_word",
			kwargs: `{"num_paragraphs": 2, "nth_paragraph": 0, "first_word": "a"}`,
			want:   "from 1 to",
		},
		{
			id:     "keywords:letter_frequency",
			kwargs: `{"letter": "ab", "let_frequency": 1, "let_relation": "at least"}`,
			want:   "one character",
		},
		{"language:response_language", `{"language": "Klingon"}`, "a known code"},
	} {
		_, err := parse(t, c.id, c.kwargs)
		if !badinput.Is(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want bad input with %q", c.id, c.kwargs, err, c.want)
		}
	}
	for _, ids := range []texts{nil, {"punctuation:no_comma"}} {
		if _, err := New(ids, nil); !badinput.Is(err) {
			t.Errorf("%v with no kwargs: got %v, want bad input", ids, err)
		}
	}
}

func TestVerdictsRepeatAndStrictImpliesLoose(t *testing.T) {
	marks := texts{"*", "***", "\n", "\n\n", " ", ".", "?", `"`, "。", "\xff"}
	pieces := slices.Clone(marks)
	for _, e := range examples {
		pieces = append(pieces, e.pass[0], e.fail[0])
	}
	all := everyExample(t)
	var workers sync.WaitGroup
	for seed := range uint64(4) {
		workers.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 25 {
				var text string
				for range random.IntN(6) {
					text += marks[random.IntN(len(marks))]
					text += pieces[random.IntN(len(pieces))]
				}
				strict, loose := all.Strict(text), all.Loose(text)
				if !slices.Equal(strict, all.Strict(text)) {
					t.Errorf("verdicts on %q changed", text)
				}
				for i, e := range examples {
					if strict[i] && !loose[i] {
						t.Errorf("%s passes %q strictly but not loosely", e.id, text)
					}
				}
			}
		})
	}
	workers.Wait()
}

// BenchmarkMegabyte scores a reply both ways against the slowest instructions.
// No prompt of IFEval has more than three.
func BenchmarkMegabyte(b *testing.B) {
	slowest := new(Checker)
	for _, c := range []struct{ id, kwargs string }{
		{"change_case:capital_word_frequency", `{"capital_frequency": 20, "capital_relation": "at least"}`},
		{"length_constraints:number_sentences", `{"num_sentences": 100, "relation": "at least"}`},
		{"language:response_language", `{"language": "sw"}`},
	} {
		slowest.rules = append(slowest.rules, checker(b, c.id, c.kwargs).rules...)
	}
	for name, unit := range map[string]string{
		"prose":         "* " + english + "\n",
		"hindi":         hindi + "*\n",
		"abbreviations": "* Mr. and Mrs. Lee\n",
		"brackets":      "[<<*{",
		"stops":         ".",
	} {
		reply := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				slowest.Strict(reply)
				slowest.Loose(reply)
			}
		})
	}
}
