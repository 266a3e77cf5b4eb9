package workload

import (
	"fmt"
	"hash/maphash"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"infercard/internal/llm"
)

// An idealCache is a prefix cache of unlimited size, which knows prompts by their blocks' ids.
type idealCache struct {
	blockTokens int
	seed        maphash.Seed
	prefixes    map[uint64]struct{}
}

func newIdealCache(blockTokens int) *idealCache {
	return &idealCache{blockTokens: blockTokens, seed: maphash.MakeSeed(), prefixes: map[uint64]struct{}{}}
}

// lookUp returns the tokens in the whole blocks that an earlier request also began with, and caches the request.
func (c *idealCache) lookUp(request PlannedTurn) (hits int) {
	var prefix uint64
	for _, id := range request.blocks {
		prefix = maphash.Comparable(c.seed, [2]uint64{prefix, uint64(id)})
		_, isCached := c.prefixes[prefix]
		if isCached && hits+c.blockTokens <= request.input {
			hits += c.blockTokens
		}
		c.prefixes[prefix] = struct{}{}
	}
	return hits
}

// A hashedWriter builds prompts from blocks' ids: within its scope, one id is always one text.
type hashedWriter struct {
	vocabulary Vocabulary
	scope      string

	mu      sync.Mutex // an agent shares its writer with its sub-agents
	cache   *idealCache
	written int
}

func (p Prompts) newHashedWriter(scope string) *hashedWriter {
	return &hashedWriter{vocabulary: p.Vocabulary, scope: scope, cache: newIdealCache(p.Shape.Trace.blockTokens)}
}

// prompt takes the template's tokens out of the first block, cuts the last, and fills any rest with text of its own.
func (w *hashedWriter) prompt(request PlannedTurn) llm.Prompt {
	w.mu.Lock()
	hits := w.cache.lookUp(request)
	w.written++
	number := w.written
	w.mu.Unlock()

	var text strings.Builder
	text.Grow(len(firstWord) + bytesPerWord*request.input)
	text.WriteString(firstWord)
	tokens := max(1, w.vocabulary.Template)
	for i, id := range request.blocks {
		end := min((i+1)*w.cache.blockTokens, request.input)
		if end > tokens {
			w.vocabulary.write(&text, end-tokens, seeded(w.scope, " block ", id))
			tokens = end
		}
	}
	w.vocabulary.write(&text, request.input-tokens, seeded(w.scope, " rest ", number))
	return llm.Prompt{
		Text:         text.String(),
		InputTokens:  max(request.input, w.vocabulary.Template),
		OutputTokens: request.output,
		Ideal:        &llm.IdealHits{PromptsAlone: hits, WithReplies: hits},
	}
}

func (p Prompts) tracedConversation(id string, turns []PlannedTurn) *Conversation {
	writer := p.newHashedWriter(id)
	write := func(c *Conversation, turn int) llm.Prompt { return writer.prompt(c.Turns[turn]) }
	return &Conversation{Turns: slices.Clone(turns), id: id, write: write}
}

// Timed yields a timed trace's prompts in order, each with its time from the first.
func (p Prompts) Timed() iter.Seq2[time.Duration, llm.Prompt] {
	return func(yield func(time.Duration, llm.Prompt) bool) {
		writer := p.newHashedWriter(fmt.Sprint(p.Salt))
		for _, row := range p.fit.rows {
			if !yield(row.at-p.fit.rows[0].at, writer.prompt(row.request())) {
				return
			}
		}
	}
}

// TimedRequests is how many prompts Timed yields.
func (p Prompts) TimedRequests() int { return len(p.fit.rows) }

// Span is the time from the first request that Timed yields to the last.
func (p Prompts) Span() time.Duration { return spanOf(p.fit.rows) }
