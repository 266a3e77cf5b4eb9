package workload

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"infercard/internal/dataset"
	"infercard/internal/llm"
)

const (
	endOfTurn = "\x00"
	// toolsInstructions stands for the instructions that a chat template puts before any tools.
	toolsInstructions = 400
	// A picture counts as this many copies of its digest, which is about 500 tokens of text.
	copiesForAPicture = 32
)

// sharedParts gives, for each record, the share of its bytes that a cache could hold from the records before it.
// Templates differ on whether tools or turns come first, so each is matched by itself.
func sharedParts(count int, at func(index int) record) []float64 {
	turns := make([]string, count)
	tools := make([]string, count)
	for i := range count {
		turns[i] = at(i).tenant() + at(i).flatPrompt()
		if at(i).hasTools() {
			tools[i] = at(i).tenant() + at(i).flatTools()
		}
	}
	ofTurns := sharedWithEarlier(turns)
	ofTools := sharedWithEarlier(tools)
	parts := make([]float64, count)
	for i := range parts {
		parts[i] = float64(ofTurns[i]+ofTools[i]) / float64(len(turns[i])+len(tools[i]))
	}
	return parts
}

// sharedWithEarlier gives the most bytes that each text begins with in common with any before it.
// In sorted order, that one is the nearest earlier text on either side.
func sharedWithEarlier(texts []string) []int {
	sorted := make([]int, len(texts))
	for i := range sorted {
		sorted[i] = i
	}
	slices.SortStableFunc(sorted, func(a, b int) int { return strings.Compare(texts[a], texts[b]) })
	shared := make([]int, len(texts))
	for range 2 {
		var passed []int
		for _, i := range sorted {
			for len(passed) > 0 && passed[len(passed)-1] > i {
				passed = passed[:len(passed)-1]
			}
			if len(passed) > 0 {
				shared[i] = max(shared[i], cachedAfter(texts[passed[len(passed)-1]], texts[i]))
			}
			passed = append(passed, i)
		}
		slices.Reverse(sorted)
	}
	return shared
}

// cachedAfter counts the reply to a prompt that the text goes on from, since the server may have written the same.
func cachedAfter(earlier, text string) int {
	size := commonPrefix(earlier, text)
	if size == len(earlier) && size > 0 {
		size += strings.Index(text[size:], endOfTurn) + 1
	}
	return size
}

func commonPrefix(a, b string) (size int) {
	for size < min(len(a), len(b)) && a[size] == b[size] {
		size++
	}
	return size
}

// tenant stands for a logged salt, as no cache is shared between two.
func (rec record) tenant() string {
	logged := rec.fields[llm.CacheSalt]
	if logged == nil {
		return ""
	}
	return fmt.Sprintf("%08x", seeded(dataset.AsText(logged)).Uint32())
}

func (rec record) flatTools() string {
	if !rec.hasTools() {
		return ""
	}
	tools := dataset.AsText(rec.fields[llm.Tools]) + dataset.AsText(rec.fields["functions"])
	return strings.Repeat(" ", toolsInstructions) + tools
}

func (rec record) flatPrompt() string { return strings.Join(rec.flatTurns(), "") }

// flatTurns writes each turn of the prompt as a server reads it.
func (rec record) flatTurns() []string {
	last := len(rec.before)
	turns := make([]string, last+1)
	for _, path := range rec.images {
		turns[last] += flatPicture(path)
	}
	for i := range turns {
		for _, part := range rec.flatParts(i) {
			turns[i] += part.text
		}
		if rec.turns != nil {
			turns[i] += dataset.AsText(rec.turns[i].fields["tool_calls"])
		}
		turns[i] += endOfTurn
	}
	return turns
}

// A flatPart is a turn's text, or one of its parts.
type flatPart struct {
	text      string
	isPicture bool
}

func (rec record) flatParts(index int) (flat []flatPart) {
	var parts []any
	if rec.turns != nil {
		parts, _ = rec.turns[index].content.([]any)
	}
	for _, part := range parts {
		if isNotText(part) {
			flat = append(flat, flatPart{text: flatPicture(dataset.AsText(part)), isPicture: true})
		} else {
			flat = append(flat, flatPart{text: turn{content: []any{part}}.text()})
		}
	}
	switch {
	case flat != nil:
		return flat
	case index < len(rec.before):
		return []flatPart{{text: rec.before[index].Content}}
	}
	return []flatPart{{text: rec.text}}
}

func flatPicture(source string) string {
	return strings.Repeat(fmt.Sprintf("%x", sha256.Sum256([]byte(source))), copiesForAPicture)
}
