package workload

import (
	"cmp"
	"fmt"
	"math/rand/v2"

	"infercard/internal/llm"
)

// No request goes without a token limit. A record that has none gets one of these.
const (
	openEndedTokens = 512
	// unlimitedTokens is for a logged request, whose reply could run to the context's end.
	unlimitedTokens = 4096
	// densestBytesPerToken is for judging how much of the context a prompt leaves.
	densestBytesPerToken = 2
)

// sharingMattersFrom is the share of a replay's text that must be found in a cache for a cold one to matter.
const sharingMattersFrom = 0.2

// Arranged puts a replay's records in order: a log's own, as that decides what a cache finds, or else a seeded one.
func (p Prompts) Arranged() Prompts {
	replay := p.Shape.Replay
	if replay == nil || p.order != nil {
		return p
	}
	p.order = seeded(p.Seed).Perm(len(replay.records))
	if replay.isLog {
		for i := range p.order {
			p.order[i] = i
		}
	}
	p.sharedParts = sharedParts(len(p.order), p.record)
	return p
}

func (p Prompts) record(index int) record {
	return p.Shape.Replay.records[p.order[index%len(p.order)]]
}

func (p Prompts) replayedBatch(index int) llm.Prompt {
	var prompt llm.Prompt
	first := index * p.Batch
	for i := range p.Batch {
		prompt.Inputs = append(prompt.Inputs, p.record(first+i).text)
	}
	return prompt
}

func (p Prompts) replayed(index int, lengths *rand.Rand) (llm.Prompt, error) {
	replay := p.Shape.Replay
	rec := p.record(index)
	prompt, err := rec.prompt(replay.isLog)
	prompt = p.apartFromOtherPasses(prompt, index)
	switch {
	case p.Shape.Output != Length{}:
		prompt.OutputTokens = p.Shape.Output.draw(lengths)
	case replay.RecordedLengths && rec.outputTokens > 0:
		prompt.OutputTokens = rec.outputTokens
	default:
		prompt.OutputTokens = cmp.Or(rec.limit, p.addedLimit(rec))
		prompt.MayStop = true
	}
	return prompt, err
}

// apartFromOtherPasses keeps a prompt that is sent again from finding itself in the cache. A new salt does that with
// no change to its text, but would lose its preamble too. So one that has a preamble is marked after it.
func (p Prompts) apartFromOtherPasses(prompt llm.Prompt, index int) llm.Prompt {
	rec := p.record(index)
	pass := index / len(p.order)
	prompt.CacheSalt = p.salt(rec, pass)
	prompt.Mark = rec.own.mark(prompt.CacheSalt)
	prompt.SharedPart = new(max(rec.preambleShare(), p.sharedParts[index%len(p.order)]))
	if pass > 0 && rec.own.preamble > 0 {
		prompt.CacheSalt = p.salt(rec, 0)
		return prompt.Marked()
	}
	return prompt
}

func (p Prompts) salt(rec record, pass int) string {
	return fmt.Sprint(p.Salt, "-", pass, "-", rec.tenant())
}

// Primers put a level's preambles into the server's cache, where a warm-up might not reach a rare one.
func (p Prompts) Primers() (primers []llm.Prompt) {
	switch {
	case p.Shape.Endpoint == llm.Embeddings:
		return nil
	case p.Shape.Replay == nil && p.Shape.SharedPrefix > 0:
		prompt, _ := p.At(-1) // only a replay's can fail
		return []llm.Prompt{prompt}
	case p.Shape.Replay == nil:
		return nil
	}
	for _, rec := range p.Shape.Replay.primers {
		prompt, _ := rec.prompt(p.Shape.Replay.isLog) // only an image can fail, and it has none
		prompt.CacheSalt = p.salt(rec, 0)
		prompt.Mark = rec.own.mark(fmt.Sprint(p.Salt, " primer"))
		primers = append(primers, prompt.Marked())
	}
	return primers
}

// ColdAfter is the requests after which a replay reads anew much shared text that is no preamble. It may be 0.
func (p Prompts) ColdAfter() int {
	var rarelyShared, whole float64
	for i, part := range p.sharedParts {
		rec := p.record(i)
		rarelyShared += max(0, part-rec.preambleShare()) * float64(rec.size)
		whole += float64(rec.size)
	}
	if rarelyShared < sharingMattersFrom*whole {
		return 0
	}
	return len(p.order)
}

// roomyLimit lets a reply be longer than the recorded one.
func roomyLimit(recorded int) int { return max(openEndedTokens, 2*recorded) }

// addedLimit stays within the context, as some servers refuse a limit that could pass it.
func (p Prompts) addedLimit(rec record) int {
	limit := roomyLimit(rec.outputTokens)
	if p.Shape.Replay.isLog {
		limit = max(limit, unlimitedTokens)
	}
	if p.Context == 0 {
		return limit
	}
	room := p.Context - p.Vocabulary.Template - rec.size/densestBytesPerToken
	least := cmp.Or(rec.outputTokens, min(openEndedTokens, p.Context/2))
	return max(least, min(limit, room))
}
