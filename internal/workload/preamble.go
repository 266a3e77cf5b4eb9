package workload

import (
	"slices"
	"strings"
	"unicode"

	"infercard/internal/llm"
)

// A preamble is a beginning that many of a replay's conversations have, such as a system prompt and tools.
// A server in production holds it in its cache for good, so it must stay there when the replay begins again.
const (
	// A beginning is a preamble if twice this share of the conversations have it, and never if under this share do.
	rarestPreamble = 0.05
	// fewestWithPreamble keeps two questions about one document from making it one, unless they are the whole file.
	fewestWithPreamble = 5
	// shortestPreamble is in bytes. Less is not worth a change to the prompt.
	shortestPreamble = 200
)

// openingTurns end with the user's first. They are the same in each request of one conversation.
func (rec record) openingTurns() []string {
	turns := rec.flatTurns()
	if first := slices.IndexFunc(rec.before, func(t llm.Turn) bool { return t.Role == "user" }); first >= 0 {
		return turns[:first+1]
	}
	return turns
}

func (rec record) opening() string { return rec.flatTools() + strings.Join(rec.openingTurns(), "") }

// findPreambles compares evenly spaced openings in sorted order, as all those between two share what these do.
func findPreambles(records []record) (preambles []string) {
	var openings []string
	for _, rec := range records {
		openings = append(openings, rec.opening())
	}
	slices.Sort(openings)
	openings = slices.Compact(openings)
	step := max(fewestWithPreamble-1, int(rarestPreamble*float64(len(openings))))
	step = min(step, len(openings)-1)
	for i := step; step > 0 && i < len(openings); i += max(1, step/2) {
		common := commonPrefix(openings[i-step], openings[i])
		preambles = append(preambles, strings.Clone(openings[i][:common]))
	}
	slices.Sort(preambles)
	return slices.Compact(preambles)
}

// An ownStart is where a record's own text begins, after any preamble.
type ownStart struct {
	turn, offset int
	// preamble is the bytes before it.
	preamble int
}

// ownStart is a place that can take a mark: between two words, or before a list of parts. Tools and pictures
// can take none, so a record with pictures, or with tools of its own, has no preamble.
func (rec record) ownStart(preambles []string) ownStart {
	shared := sharedWithAny(rec.opening(), preambles)
	start := ownStart{preamble: len(rec.flatTools())}
	if shared < start.preamble || len(rec.images) > 0 {
		return ownStart{}
	}
	turns := rec.openingTurns()
	for start.turn < len(turns)-1 && start.preamble+len(turns[start.turn]) <= shared {
		start.preamble += len(turns[start.turn])
		start.turn++
	}
	if text, isText := rec.textOf(start.turn); isText {
		start.offset = lastWordBreak(text[:min(len(text), shared-start.preamble)])
		start.preamble += start.offset
	}
	if start.preamble < shortestPreamble {
		return ownStart{}
	}
	return start
}

// sharedWithAny needs only the text's neighbours among the sorted ones.
func sharedWithAny(text string, sorted []string) (size int) {
	at, _ := slices.BinarySearch(sorted, text)
	for _, neighbour := range sorted[max(0, at-1):min(len(sorted), at+1)] {
		size = max(size, commonPrefix(text, neighbour))
	}
	return size
}

// lastWordBreak takes a text that may have been cut inside a character.
func lastWordBreak(text string) int {
	isOfWord := func(r rune) bool {
		return r == unicode.ReplacementChar || unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number)
	}
	return len(strings.TrimRightFunc(text, isOfWord))
}
