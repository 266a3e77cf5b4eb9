// Package ifeval checks replies against IFEval's 25 kinds of verifiable instruction.
// It follows lm-eval's checkers, quirks included, so that scores are comparable.
package ifeval

import (
	"maps"
	"slices"
	"strings"

	"infercard/internal/badinput"
)

// A rule reports whether a text, never blank, follows one instruction.
type rule func(text string) bool

var instructions = map[string]func(*arguments) rule{
	"change_case:capital_word_frequency":            capitalWordCount,
	"change_case:english_capital":                   withoutArguments(englishCapitals),
	"change_case:english_lowercase":                 withoutArguments(englishLowerCase),
	"combination:repeat_prompt":                     repeatsPrompt,
	"combination:two_responses":                     withoutArguments(twoResponses),
	"detectable_content:number_placeholders":        placeholderCount,
	"detectable_content:postscript":                 postscript,
	"detectable_format:constrained_response":        withoutArguments(yesNoOrMaybe),
	"detectable_format:json_format":                 withoutArguments(isJSON),
	"detectable_format:multiple_sections":           sectionCount,
	"detectable_format:number_bullet_lists":         bulletCount,
	"detectable_format:number_highlighted_sections": highlightCount,
	"detectable_format:title":                       withoutArguments(hasTitle),
	"keywords:existence":                            hasKeywords,
	"keywords:forbidden_words":                      avoidsWords,
	"keywords:frequency":                            keywordCount,
	"keywords:letter_frequency":                     letterCount,
	"language:response_language":                    responseLanguage,
	"length_constraints:nth_paragraph_first_word":   paragraphFirstWord,
	"length_constraints:number_paragraphs":          paragraphCount,
	"length_constraints:number_sentences":           sentenceCount,
	"length_constraints:number_words":               wordCount,
	"punctuation:no_comma":                          withoutArguments(noComma),
	"startend:end_checker":                          endsWithPhrase,
	"startend:quotation":                            withoutArguments(isQuoted),
}

// withoutArguments builds an instruction that takes no arguments.
func withoutArguments(r rule) func(*arguments) rule { return func(*arguments) rule { return r } }

// A Checker holds the instructions of one prompt. It is safe for concurrent use.
type Checker struct{ rules []rule }

// New takes a row's instruction_id_list and kwargs. Null and unused arguments are ignored.
func New(ids []string, kwargs []map[string]any) (*Checker, error) {
	if len(ids) == 0 {
		return nil, badinput.Errorf("instruction_id_list is empty; name at least one instruction")
	}
	if len(ids) != len(kwargs) {
		const mismatch = "instruction_id_list has %d entries and kwargs has %d; give one object for each instruction"
		return nil, badinput.Errorf(mismatch, len(ids), len(kwargs))
	}
	c := new(Checker)
	for i, id := range ids {
		build, ok := instructions[id]
		if !ok {
			suggestion := badinput.Suggest(id, slices.Collect(maps.Keys(instructions)))
			return nil, badinput.Errorf("unknown instruction %q; %s", id, suggestion)
		}
		args := arguments{values: kwargs[i]}
		c.rules = append(c.rules, build(&args))
		if args.err != nil {
			return nil, badinput.Errorf("instruction %q: %w", id, args.err)
		}
	}
	return c, nil
}

// Strict gives a verdict for each instruction on the response as it stands.
func (c *Checker) Strict(response string) []bool { return c.followedByAny([]string{response}) }

// Loose also accepts the response without its first line, its last line or its asterisks.
// Each instruction may pass on a different one of those texts.
func (c *Checker) Loose(response string) []bool {
	texts := []string{response}
	if first := strings.IndexByte(response, '\n'); first >= 0 {
		last := strings.LastIndexByte(response, '\n')
		withoutFirst := trim(response[first:])
		withoutLast := trim(response[:last])
		withoutBoth := trim(response[first:last])
		texts = append(texts, withoutFirst, withoutLast, withoutBoth)
	}
	for _, text := range texts {
		if strings.Contains(text, "*") {
			texts = append(texts, strings.ReplaceAll(text, "*", ""))
		}
	}
	return c.followedByAny(texts)
}

func (c *Checker) followedByAny(texts []string) []bool {
	texts = slices.DeleteFunc(texts, isBlank)
	verdicts := make([]bool, len(c.rules))
	for i, follows := range c.rules {
		verdicts[i] = slices.ContainsFunc(texts, follows)
	}
	return verdicts
}
