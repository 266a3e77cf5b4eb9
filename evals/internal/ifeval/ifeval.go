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

type instruction struct {
	build   func(*arguments) rule
	detects bool // see NeedsDetection
}

var instructions = map[string]instruction{
	"change_case:capital_word_frequency":            {build: capitalWordCount},
	"change_case:english_capital":                   {build: withoutArguments(englishCapitals), detects: true},
	"change_case:english_lowercase":                 {build: withoutArguments(englishLowerCase), detects: true},
	"combination:repeat_prompt":                     {build: repeatsPrompt},
	"combination:two_responses":                     {build: withoutArguments(twoResponses)},
	"detectable_content:number_placeholders":        {build: placeholderCount},
	"detectable_content:postscript":                 {build: postscript},
	"detectable_format:constrained_response":        {build: withoutArguments(yesNoOrMaybe)},
	"detectable_format:json_format":                 {build: withoutArguments(isJSON)},
	"detectable_format:multiple_sections":           {build: sectionCount},
	"detectable_format:number_bullet_lists":         {build: bulletCount},
	"detectable_format:number_highlighted_sections": {build: highlightCount},
	"detectable_format:title":                       {build: withoutArguments(hasTitle)},
	"keywords:existence":                            {build: hasKeywords},
	"keywords:forbidden_words":                      {build: avoidsWords},
	"keywords:frequency":                            {build: keywordCount},
	"keywords:letter_frequency":                     {build: letterCount},
	"language:response_language":                    {build: responseLanguage, detects: true},
	"length_constraints:nth_paragraph_first_word":   {build: paragraphFirstWord},
	"length_constraints:number_paragraphs":          {build: paragraphCount},
	"length_constraints:number_sentences":           {build: sentenceCount, detects: true},
	"length_constraints:number_words":               {build: wordCount},
	"punctuation:no_comma":                          {build: withoutArguments(noComma)},
	"startend:end_checker":                          {build: endsWithPhrase},
	"startend:quotation":                            {build: withoutArguments(isQuoted)},
}

// withoutArguments builds an instruction that takes no arguments.
func withoutArguments(r rule) func(*arguments) rule { return func(*arguments) rule { return r } }

// NeedsDetection reports whether an instruction depends on detecting a language or
// sentences, where a verdict can differ from lm-eval's.
func NeedsDetection(id string) bool { return instructions[id].detects }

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
		known, ok := instructions[id]
		if !ok {
			suggestion := badinput.Suggest(id, slices.Collect(maps.Keys(instructions)))
			return nil, badinput.Errorf("unknown instruction %q; %s", id, suggestion)
		}
		args := arguments{values: kwargs[i]}
		c.rules = append(c.rules, known.build(&args))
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
