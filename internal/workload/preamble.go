package workload

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"infercard/internal/llm"
)

// A preamble is a beginning that many of a replay's conversations have, such as a system prompt and tools.
// A server in production holds it in its cache for good, so it must stay there when the replay begins again.
const (
	// A beginning is common if twice this share of the conversations have it, and never if under this share do.
	rarestPreamble = 0.05
	// fewestWithPreamble keeps two questions about one document from making it one, unless they are the whole file.
	fewestWithPreamble = 5
	// shortestPreamble is in bytes. Less is not worth a change to the prompt.
	shortestPreamble = 200
)

// An ownStart is where a record's own text begins, after any preamble.
type ownStart struct {
	// place has no text.
	place llm.Mark
	// preamble is the bytes before it.
	preamble int
}

// mark has a few characters that follow from the name.
func (s ownStart) mark(name string) llm.Mark {
	s.place.Text = fmt.Sprintf("[%08x] ", seeded(name).Uint32())
	return s.place
}

// findPreambles takes a recorded conversation by its first request.
func (r *Replay) findPreambles() {
	var firstRequests []record
	for _, c := range r.chats {
		firstRequests = append(firstRequests, c.requestOf(c.turns[:c.requests[0].end]))
	}
	setOwnStarts(firstRequests, r.isLog)
	systemTurns := turnsThatAllShare(firstRequests)
	for i, first := range firstRequests {
		r.chats[i].own = first.own
		// A system prompt that all have is one, however few they are.
		if first.own.preamble == 0 && first.tenant() == "" {
			shared := strings.Join(first.flatTurns()[:systemTurns], "")
			r.chats[i].own = ownStart{place: llm.Mark{Turn: systemTurns}, preamble: len(shared)}
		}
	}
	r.primers = setOwnStarts(r.records, r.isLog)
}

// setOwnStarts returns a record for each preamble.
func setOwnStarts(records []record, isLog bool) (examples []record) {
	sharedTurns := turnsThatAllShare(records)
	openings := make([]string, len(records))
	for i, rec := range records {
		openings[i] = rec.beforeTurns() + strings.Join(rec.openingTurns(sharedTurns), "")
	}
	preambles := commonBeginnings(openings)
	if isLog {
		preambles = slices.DeleteFunc(preambles, func(beginning string) bool { return !lasts(beginning, openings) })
	}
	for i, rec := range records {
		records[i].own = rec.ownStart(rec.openingTurns(sharedTurns), sharedWithAny(openings[i], preambles))
	}
	hasExample := map[string]bool{"": true}
	for _, preamble := range preambles {
		i := slices.IndexFunc(openings, func(opening string) bool { return strings.HasPrefix(opening, preamble) })
		if kept := openings[i][:records[i].own.preamble]; !hasExample[kept] {
			hasExample[kept] = true
			examples = append(examples, records[i])
		}
	}
	return examples
}

// turnsThatAllShare counts those that every record has before its last, such as worked examples.
func turnsThatAllShare(records []record) (count int) {
	if len(records) == 0 {
		return 0
	}
	first := records[0].before
	count = len(first)
	for _, rec := range records {
		count = min(count, len(rec.before))
		for !slices.Equal(rec.before[:count], first[:count]) {
			count--
		}
	}
	return count
}

func (rec record) beforeTurns() string { return rec.tenant() + rec.flatTools() }

// openingTurns end with the user's first after the shared ones. They are the same in each request of a conversation.
func (rec record) openingTurns(shared int) []string {
	turns := rec.flatTurns()
	if first := slices.IndexFunc(rec.before[shared:], func(t llm.Turn) bool { return t.Role == "user" }); first >= 0 {
		return turns[:shared+first+1]
	}
	return turns
}

// commonBeginnings compares openings that lie a step apart in sorted order, as all between them share what they do.
// It returns them sorted.
func commonBeginnings(openings []string) (common []string) {
	sorted := slices.Compact(slices.Sorted(slices.Values(openings)))
	step := max(fewestWithPreamble-1, int(rarestPreamble*float64(len(sorted))))
	step = min(step, len(sorted)-1)
	if step <= 0 {
		return nil
	}
	for end := len(sorted) - 1; end > 0; end -= max(1, step/2) {
		last := max(end, step)
		size := commonPrefix(sorted[last-step], sorted[last])
		common = append(common, sorted[last][:size])
	}
	slices.Sort(common)
	return slices.Compact(common)
}

// lasts tells a preamble from a document that is asked about for a while, and then never again.
func lasts(beginning string, openings []string) bool {
	first, last := len(openings), -1
	for i, opening := range openings {
		if strings.HasPrefix(opening, beginning) {
			first, last = min(first, i), i
		}
	}
	return 2*(last-first) >= len(openings)
}

// sharedWithAny needs only the text's neighbours among the sorted ones.
func sharedWithAny(text string, sorted []string) (size int) {
	at, _ := slices.BinarySearch(sorted, text)
	for _, neighbour := range sorted[max(0, at-1):min(len(sorted), at+1)] {
		size = max(size, commonPrefix(text, neighbour))
	}
	return size
}

// ownStart takes the opening turns, and the bytes that are shared. It finds a place between two words or two parts.
// Tools and image files can take no mark, so a record with such files, or with tools of its own, has no preamble.
func (rec record) ownStart(turns []string, shared int) ownStart {
	size := len(rec.beforeTurns())
	if shared < size || len(rec.images) > 0 {
		return ownStart{}
	}
	var place llm.Mark
	for place.Turn < len(turns)-1 && size+len(turns[place.Turn]) <= shared {
		size += len(turns[place.Turn])
		place.Turn++
	}
	parts := rec.flatParts(place.Turn)
	for place.Part < len(parts)-1 && size+len(parts[place.Part].text) <= shared {
		size += len(parts[place.Part].text)
		place.Part++
	}
	if part := parts[place.Part]; !part.isPicture {
		place.Offset = lastWordBreak(part.text[:min(len(part.text), shared-size)])
	}
	if size+place.Offset < shortestPreamble {
		return ownStart{}
	}
	return ownStart{place: place, preamble: size + place.Offset}
}

// lastWordBreak takes a text that may have been cut inside a character.
func lastWordBreak(text string) int {
	isOfWord := func(r rune) bool {
		return r == unicode.ReplacementChar || unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number)
	}
	return len(strings.TrimRightFunc(text, isOfWord))
}
