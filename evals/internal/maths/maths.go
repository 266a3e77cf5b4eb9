// Package maths finds the final answer in a text and compares two answers, as Math-Verify does.
package maths

import "strings"

// Answer is what a text gives as its result.
type Answer struct{ text string }

// Extract finds the final answer in a whole reply or a whole worked solution.
func Extract(text string) Answer {
	at, end := strings.LastIndex(text, `\boxed{`), strings.LastIndex(text, "}")
	if at < 0 || end < at {
		return Answer{}
	}
	return Answer{text[at+len(`\boxed{`) : end]}
}

// Found reports whether the text held anything that looks like an answer.
func (a Answer) Found() bool { return a.text != "" }

// String returns the extracted text.
func (a Answer) String() string { return a.text }

// Equal reports whether answer is right, given gold. It is not symmetric.
func Equal(gold, answer Answer) bool { return gold.Found() && gold.text == answer.text }
