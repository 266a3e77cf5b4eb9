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

type texts = []string

var examples = []struct {
	id, kwargs string
	pass, fail texts
}{
	{"keywords:existence", `{"keywords": ["cat", "Éclair"]}`, texts{"CATalogue of éclairs"}, texts{"a cat"}},
	{"keywords:existence", `{"keywords": ["C++"]}`, texts{"I like c++."}, texts{"I like C."}},
	{"keywords:frequency", `{"keyword": " aa ", "frequency": 2.0, "relation": "at least", "letter": null}`, texts{"AAaa"}, texts{"aaa"}},
	{"keywords:frequency", `{"keyword": "a", "frequency": 2, "relation": "less than"}`, texts{"a", "b"}, texts{"a A"}},
	{"keywords:forbidden_words", `{"forbidden_words": ["cat", "dog"]}`, texts{"cats", "caté", "cat_", "dog2"}, texts{"Cat!", "cats and a hot-dog"}},
	{"keywords:letter_frequency", `{"letter": "Z", "let_frequency": 2, "let_relation": "at least"}`, texts{"Zigzag"}, texts{"zig"}},
	{"keywords:letter_frequency", `{"letter": "#", "let_frequency": 2, "let_relation": "less than"}`, texts{"#one"}, texts{"#one #two"}},
	{"language:response_language", `{"language": "de"}`, texts{german, "12 + 30", german + " https://example.com/" + strings.Repeat("the-way-that-they-think/", 20)}, texts{english, russian}},
	{"language:response_language", `{"language": "ru"}`, texts{russian}, texts{english, hindi}},
	{"language:response_language", `{"language": "hi"}`, texts{hindi}, texts{english}},
	{"language:response_language", `{"language": "sw"}`, texts{swahili}, texts{english, german, hindi}},
	{"length_constraints:number_sentences", `{"num_sentences": 3, "relation": "at least"}`, texts{"Go. Why? Now!"}, texts{"Mr. Lee paid 3.50 for it. He left."}},
	{"length_constraints:number_sentences", `{"num_sentences": 2, "relation": "less than"}`, texts{"No stop", `She said "go."`}, texts{"It rained. We left."}},
	{"length_constraints:number_paragraphs", `{"num_paragraphs": 2}`, texts{"a\n***\nb", "*** a *** b ***\n"}, texts{"a\n\nb", "a *** *** b", "a***b***c", "***"}},
	{"length_constraints:number_words", `{"num_words": 4, "relation": "at least"}`, texts{"it's well-known", "किताब पानी"}, texts{"naïve snake_case 42", "a - b - c"}},
	{"length_constraints:nth_paragraph_first_word", `{"num_paragraphs": 2, "nth_paragraph": 2, "first_word": "Then"}`,
		texts{"a\n\nthen b", "a\n\n\"THEN, b\n\n", "\n\nthen\n\nb"}, texts{"then", "a\n\n\n\nthen", "a\n\nthen: b", "a\n\nthen\n\nc", "a\n\n\"'then"}},
	{"detectable_content:number_placeholders", `{"num_placeholders": 2}`, texts{"[name] []", "[a]\n[b] [c]"}, texts{"[[a]]", "[a] [b\n]"}},
	{"detectable_content:postscript", `{"postscript_marker": "P.S."}`, texts{"Bye. p. s. hello", "P.\u00a0S."}, texts{"P.S hello", "PS."}},
	{"detectable_content:postscript", `{"postscript_marker": "P.P.S"}`, texts{"P. P.S hello"}, texts{"P.S. hello"}},
	{"detectable_content:postscript", `{"postscript_marker": "Note:"}`, texts{"a NOTE: b"}, texts{"a note"}},
	{"detectable_format:number_bullet_lists", `{"num_bullets": 2}`, texts{"* a\n  - b", "*italic*\n---", "*\n* a\n* b"}, texts{"* a\n**bold**", "- a\n- b\n- c", "- a\n*"}},
	{"detectable_format:constrained_response", `{}`, texts{"Well. My answer is maybe."}, texts{"my answer is yes.", "My answer is no"}},
	{"detectable_format:number_highlighted_sections", `{"num_highlights": 2}`, texts{"*a* **b**", "***a***"}, texts{"**a**", "*a* * *", "*a* *b\nc*"}},
	{"detectable_format:multiple_sections", `{"section_spliter": "Part", "num_sections": 2}`, texts{"Part 1 a Part2"}, texts{"Part 1 PART 2", "Part 1 Part II", "Part 1 Part  2"}},
	{"detectable_format:json_format", `{}`, texts{"```json\n{\"a\": [NaN, -Infinity]}\n```", "42", `"NaN"`}, texts{"Here: {}", "{'a': 1}", "[1,]", "-NaN", `"\NaN"`, "```"}},
	{"detectable_format:title", `{}`, texts{"a <<Title>> b"}, texts{"<< >>", "<<<>>>", "<<a\nb>>", ">>a<<"}},
	{"combination:two_responses", `{}`, texts{"a\n******\nb", "******a******b"}, texts{"a ****** a", "a", "a****** ******b", "a******b******c"}},
	{"combination:repeat_prompt", `{"prompt_to_repeat": "Say hi. "}`, texts{"\nSAY HI. Hi!"}, texts{"Sure. Say hi."}},
	{"startend:end_checker", `{"end_phrase": "Any questions?"}`, texts{"\"Done. any questions?\"\x1f"}, texts{"Any questions? Bye"}},
	{"startend:quotation", `{}`, texts{` "a" `, `""`}, texts{`"`, "“a”", `"a".`}},
	{"change_case:capital_word_frequency", `{"capital_frequency": 3, "capital_relation": "at least"}`, texts{"I DON'T", "I'm OK,BOB"}, texts{"A WELL-KNOWN Name 42", "the U.S.A. AND/OR"}},
	{"change_case:english_capital", `{}`, texts{strings.ToUpper(english)}, texts{english, strings.ToUpper(german), "42"}},
	{"change_case:english_lowercase", `{}`, texts{strings.ToLower(english)}, texts{english, strings.ToLower(german), "42"}},
	{"punctuation:no_comma", `{}`, texts{"a b", "a，b"}, texts{"1,000"}},
}

const (
	english = "The children walked to the river in the morning, and they stayed there until the rain came over the hills and everyone had to go home."
	german  = "Die Kinder gingen am Morgen zum Fluss und blieben dort, bis der Regen über die Hügel kam und sie alle nach Hause gehen mussten."
	swahili = "Watoto walikwenda mtoni asubuhi, na walikaa huko mpaka mvua ilipokuja kutoka milimani na kila mtu akalazimika kurudi nyumbani."
	russian = "Утром дети пошли к реке и оставались там, пока из-за холмов не пришёл дождь и всем не пришлось идти домой."
	hindi   = "बच्चे सुबह नदी पर गए और वे तब तक वहीं रहे जब तक बारिश नहीं आई और सभी को अपने घर जाना पड़ा।"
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
			if got, want := c.Strict(text)[0], slices.Contains(e.pass, text); got != want {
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
	random := rand.New(rand.NewPCG(1, 0))
	text := []byte(strings.Repeat(english+" ", 5))
	for range 8000 {
		text = append(text, "etaoinshrdlucmfwyp  "[random.IntN(20)])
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
		if strict, loose := c.Strict(text)[0], c.Loose(text)[0]; strict || loose != want {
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
		{"length_constraints:nth_paragraph_first_word", `{"num_paragraphs": 2, "nth_paragraph": 0, "first_word": "a"}`, "from 1 to"},
		{"keywords:letter_frequency", `{"letter": "ab", "let_frequency": 1, "let_relation": "at least"}`, "one character"},
		{"language:response_language", `{"language": "Klingon"}`, "a known code"},
	} {
		if _, err := parse(t, c.id, c.kwargs); !badinput.Is(err) || !strings.Contains(err.Error(), c.want) {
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
	pieces := texts{"*", "***", "\n", "\n\n", " ", ".", "?", `"`, "。", "\xff"}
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
					text += pieces[random.IntN(10)] + pieces[random.IntN(len(pieces))]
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
	slowest := &Checker{slices.Concat(
		checker(b, "change_case:capital_word_frequency", `{"capital_frequency": 20, "capital_relation": "at least"}`).rules,
		checker(b, "length_constraints:number_sentences", `{"num_sentences": 100, "relation": "at least"}`).rules,
		checker(b, "language:response_language", `{"language": "sw"}`).rules,
	)}
	for name, unit := range map[string]string{
		"prose": "* " + english + "\n", "hindi": hindi + "*\n", "abbreviations": "* Mr. and Mrs. Lee\n", "brackets": "[<<*{", "stops": ".",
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
