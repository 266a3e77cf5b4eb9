package ifeval

import "strings"

type texts = []string

var examples = []struct {
	id, kwargs string
	pass, fail texts
}{
	{
		id:     "keywords:existence",
		kwargs: `{"keywords": ["cat", "Éclair"]}`,
		pass:   texts{"CATalogue of éclairs"},
		fail:   texts{"a cat"},
	},
	{
		id:     "keywords:existence",
		kwargs: `{"keywords": ["C++"]}`,
		pass:   texts{"I like c++."},
		fail:   texts{"I like C."},
	},
	{
		id:     "keywords:frequency",
		kwargs: `{"keyword": " aa ", "frequency": 2.0, "relation": "at least", "letter": null}`,
		pass:   texts{"AAaa"},
		fail:   texts{"aaa"},
	},
	{
		id:     "keywords:frequency",
		kwargs: `{"keyword": "a", "frequency": 2, "relation": "less than"}`,
		pass:   texts{"a", "b"},
		fail:   texts{"a A"},
	},
	{
		id:     "keywords:forbidden_words",
		kwargs: `{"forbidden_words": ["cat", "dog"]}`,
		pass:   texts{"cats", "caté", "cat_", "dog2"},
		fail:   texts{"Cat!", "cats and a hot-dog"},
	},
	{
		id:     "keywords:letter_frequency",
		kwargs: `{"letter": "Z", "let_frequency": 2, "let_relation": "at least"}`,
		pass:   texts{"Zigzag"},
		fail:   texts{"zig"},
	},
	{
		id:     "keywords:letter_frequency",
		kwargs: `{"letter": "#", "let_frequency": 2, "let_relation": "less than"}`,
		pass:   texts{"#one"},
		fail:   texts{"#one #two"},
	},
	{
		id:     "language:response_language",
		kwargs: `{"language": "de"}`,
		pass:   texts{german, "12 + 30", german + " " + englishAddress},
		fail:   texts{english, russian},
	},
	{
		id:     "language:response_language",
		kwargs: `{"language": "ru"}`,
		pass:   texts{russian},
		fail:   texts{english, hindi},
	},
	{
		id:     "language:response_language",
		kwargs: `{"language": "hi"}`,
		pass:   texts{hindi},
		fail:   texts{english},
	},
	{
		id:     "language:response_language",
		kwargs: `{"language": "sw"}`,
		pass:   texts{swahili},
		fail:   texts{english, german, hindi},
	},
	{
		id:     "length_constraints:number_sentences",
		kwargs: `{"num_sentences": 3, "relation": "at least"}`,
		pass:   texts{"Go. Why? Now!"},
		fail:   texts{"Mr. Lee paid 3.50 for it. He left."},
	},
	{
		id:     "length_constraints:number_sentences",
		kwargs: `{"num_sentences": 2, "relation": "less than"}`,
		pass:   texts{"No stop", `She said "go."`},
		fail:   texts{"It rained. We left."},
	},
	{
		id:     "length_constraints:number_paragraphs",
		kwargs: `{"num_paragraphs": 2}`,
		pass:   texts{"a\n***\nb", "*** a *** b ***\n"},
		fail:   texts{"a\n\nb", "a *** *** b", "a***b***c", "***"},
	},
	{
		id:     "length_constraints:number_words",
		kwargs: `{"num_words": 4, "relation": "at least"}`,
		pass:   texts{"it's well-known", "किताब पानी"},
		fail:   texts{"naïve snake_case 42", "a - b - c"},
	},
	{
		id:     "length_constraints:nth_paragraph_first_word",
		kwargs: `{"num_paragraphs": 2, "nth_paragraph": 2, "first_word": "Then"}`,
		pass:   texts{"a\n\nthen b", "a\n\n\"THEN, b\n\n", "\n\nthen\n\nb"},
		fail:   texts{"then", "a\n\n\n\nthen", "a\n\nthen: b", "a\n\nthen\n\nc", "a\n\n\"'then"},
	},
	{
		id:     "detectable_content:number_placeholders",
		kwargs: `{"num_placeholders": 2}`,
		pass:   texts{"[name] []", "[a]\n[b] [c]"},
		fail:   texts{"[[a]]", "[a] [b\n]"},
	},
	{
		id:     "detectable_content:postscript",
		kwargs: `{"postscript_marker": "P.S."}`,
		pass:   texts{"Bye. p. s. hello", "P.\u00a0S."},
		fail:   texts{"P.S hello", "PS."},
	},
	{
		id:     "detectable_content:postscript",
		kwargs: `{"postscript_marker": "P.P.S"}`,
		pass:   texts{"P. P.S hello"},
		fail:   texts{"P.S. hello"},
	},
	{
		id:     "detectable_content:postscript",
		kwargs: `{"postscript_marker": "Note:"}`,
		pass:   texts{"a NOTE: b"},
		fail:   texts{"a note"},
	},
	{
		id:     "detectable_format:number_bullet_lists",
		kwargs: `{"num_bullets": 2}`,
		pass:   texts{"* a\n  - b", "*italic*\n---", "*\n* a\n* b"},
		fail:   texts{"* a\n**bold**", "- a\n- b\n- c", "- a\n*"},
	},
	{
		id:     "detectable_format:constrained_response",
		kwargs: `{}`,
		pass:   texts{"Well. My answer is maybe."},
		fail:   texts{"my answer is yes.", "My answer is no"},
	},
	{
		id:     "detectable_format:number_highlighted_sections",
		kwargs: `{"num_highlights": 2}`,
		pass:   texts{"*a* **b**", "***a***"},
		fail:   texts{"**a**", "*a* * *", "*a* *b\nc*"},
	},
	{
		id:     "detectable_format:multiple_sections",
		kwargs: `{"section_spliter": "Part", "num_sections": 2}`,
		pass:   texts{"Part 1 a Part2"},
		fail:   texts{"Part 1 PART 2", "Part 1 Part II", "Part 1 Part  2"},
	},
	{
		id:     "detectable_format:json_format",
		kwargs: `{}`,
		pass:   texts{"```json\n{\"a\": [NaN, -Infinity]}\n```", "42", `"NaN"`},
		fail:   texts{"Here: {}", "{'a': 1}", "[1,]", "-NaN", `"\NaN"`, "```"},
	},
	{
		id:     "detectable_format:title",
		kwargs: `{}`,
		pass:   texts{"a <<Title>> b"},
		fail:   texts{"<< >>", "<<<>>>", "<<a\nb>>", ">>a<<"},
	},
	{
		id:     "combination:two_responses",
		kwargs: `{}`,
		pass:   texts{"a\n******\nb", "******a******b"},
		fail:   texts{"a ****** a", "a", "a****** ******b", "a******b******c"},
	},
	{
		id:     "combination:repeat_prompt",
		kwargs: `{"prompt_to_repeat": "Say hi. "}`,
		pass:   texts{"\nSAY HI. Hi!"},
		fail:   texts{"Sure. Say hi."},
	},
	{
		id:     "startend:end_checker",
		kwargs: `{"end_phrase": "Any questions?"}`,
		pass:   texts{"\"Done. any questions?\"\x1f"},
		fail:   texts{"Any questions? Bye"},
	},
	{
		id:     "startend:quotation",
		kwargs: `{}`,
		pass:   texts{` "a" `, `""`},
		fail:   texts{`"`, "“a”", `"a".`},
	},
	{
		id:     "change_case:capital_word_frequency",
		kwargs: `{"capital_frequency": 3, "capital_relation": "at least"}`,
		pass:   texts{"I DON'T", "I'm OK,BOB"},
		fail:   texts{"A WELL-KNOWN Name 42", "the U.S.A. AND/OR"},
	},
	{
		id:     "change_case:english_capital",
		kwargs: `{}`,
		pass:   texts{strings.ToUpper(english)},
		fail:   texts{english, strings.ToUpper(german), "42"},
	},
	{
		id:     "change_case:english_lowercase",
		kwargs: `{}`,
		pass:   texts{strings.ToLower(english)},
		fail:   texts{english, strings.ToLower(german), "42"},
	},
	{
		id:     "punctuation:no_comma",
		kwargs: `{}`,
		pass:   texts{"a b", "a，b"},
		fail:   texts{"1,000"},
	},
}

const (
	english = "The children walked to the river in the morning, " +
		"and they stayed there until the rain came over the hills and everyone had to go home."
	german = "Die Kinder gingen am Morgen zum Fluss und blieben dort, " +
		"bis der Regen über die Hügel kam und sie alle nach Hause gehen mussten."
	swahili = "Watoto walikwenda mtoni asubuhi, " +
		"na walikaa huko mpaka mvua ilipokuja kutoka milimani na kila mtu akalazimika kurudi nyumbani."
	russian = "Утром дети пошли к реке и оставались там, " +
		"пока из-за холмов не пришёл дождь и всем не пришлось идти домой."
	hindi = "बच्चे सुबह नदी पर गए और वे तब तक वहीं रहे जब तक बारिश नहीं आई और सभी को अपने घर जाना पड़ा।"
)

// englishAddress has more English in it than the German text has German.
var englishAddress = "https://example.com/" + strings.Repeat("the-way-that-they-think/", 20)
