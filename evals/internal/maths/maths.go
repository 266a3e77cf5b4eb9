// Package maths finds the final answer in a text and compares two answers, as Hugging Face's
// Math-Verify does with its default settings. Where that library misreads something, so does this
// package, since scores must be comparable; fragment.go and restated.go hold the two exceptions.
// Work is bounded by counting steps, never by a clock.
package maths

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxFormulaBytes = 4 << 10  // a longer formula is not read
	maxReadBytes    = 48 << 10 // of all the formulas tried in one text
	minFormulaCost  = 16       // what the shortest formula counts against maxReadBytes
)

// Answer is what a text gives as its result. It is immutable, and its zero value is "no answer".
type Answer struct {
	value  *node  // of the best candidate that parses, if any does
	source string // the text of that candidate
	first  string // the text of the best candidate, whether or not it parses
}

// Extract finds the final answer in a whole reply or a whole worked solution.
func Extract(text string) Answer {
	var answer Answer
	s := newScanner(text)
	r := reader{bytesLeft: maxReadBytes}
	for _, tier := range s.tiers() {
		candidates := tier()
		slices.SortStableFunc(candidates, lastThenLongest)
		for _, c := range candidates {
			value, source := r.read(c)
			answer.first = cmp.Or(answer.first, source)
			if value != nil {
				answer.value = value
				answer.source = source
				return answer
			}
			if c.formulas[0].notation == unreadFormula { // an earlier number is not the answer either
				answer.source = source
				return answer
			}
			if r.bytesLeft <= 0 {
				return answer
			}
		}
	}
	return answer
}

func lastThenLongest(a, b candidate) int {
	if a.end != b.end {
		return b.end - a.end
	}
	return a.start - b.start
}

// Found reports whether the text held anything that looks like an answer.
func (a Answer) Found() bool { return a.String() != "" }

// String returns the extracted text, normalised.
func (a Answer) String() string { return cmp.Or(a.source, a.first) }

// Equal reports whether answer is right, given gold. It is not symmetric.
func Equal(gold, answer Answer) bool {
	if gold.first != "" && gold.first == answer.first {
		return true
	}
	if gold.value == nil || answer.value == nil {
		return false
	}
	j := judge{stepsLeft: maxJudgeSteps}
	return j.equal(gold.value, answer.value) && j.stepsLeft > 0
}

// reader turns candidates into values.
type reader struct{ bytesLeft int }

// read returns the value of c, or nil if it does not parse, and its text.
// Several formulas make a set if all of them parse; otherwise the first stands alone.
func (r *reader) read(c candidate) (*node, string) {
	var values []*node
	var texts []string
	for _, f := range c.formulas {
		value, text := r.readFormula(f)
		if value != nil && f.percent {
			value = branch(kindPercent, value)
		}
		values = append(values, value)
		texts = append(texts, text)
	}
	if len(values) == 1 || slices.Contains(values, nil) {
		return values[0], texts[0]
	}
	var members []*node
	for _, value := range values {
		if value.kind == kindSet {
			members = append(members, value.args...)
		} else {
			members = append(members, value)
		}
	}
	return newSet(members), strings.Join(texts, " and ")
}

func (r *reader) readFormula(f formula) (*node, string) {
	text := f.text
	if f.notation != plainText {
		text = unbox(text, f.notation == looseBoxes)
	}
	r.bytesLeft -= min(max(len(text), minFormulaCost), maxFormulaBytes)
	switch {
	case len(text) > maxFormulaBytes:
		return nil, strings.ToValidUTF8(text[:maxFormulaBytes], "") + "…"
	case f.notation == unreadFormula:
		return nil, text
	case f.notation == plainText:
		return parseArithmetic(text), strings.TrimSpace(text)
	}
	text = normalise(text)
	if value := parseLatex(text); value != nil {
		return value, text
	}
	if last, ok := lastSide(text); ok {
		return parseLatex(last), text
	}
	return nil, text
}

// lastSide returns the end of a chain such as a = b = c.
func lastSide(text string) (string, bool) {
	var signs, last int
	for i := range len(text) {
		endsOtherSign := i > 0 && oneOf(text[i-1], `\<>!`)
		if text[i] == '=' && !endsOtherSign {
			signs++
			last = i
		}
	}
	if signs < 2 || strings.ContainsAny(text, ",;") {
		return "", false
	}
	return text[last+1:], true
}
