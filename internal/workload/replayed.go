package workload

import (
	"cmp"
	"fmt"
	"math/rand/v2"

	"infercard/internal/dataset"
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

// replayed gives each pass through the file a cache of its own, in which a logged salt still keeps tenants apart.
func (p Prompts) replayed(index int, lengths *rand.Rand) (llm.Prompt, error) {
	replay := p.Shape.Replay
	rec := p.record(index)
	prompt, err := rec.prompt(replay.isLog)
	pass := index / len(p.order)
	prompt.CacheSalt = fmt.Sprint(p.Salt, "-", pass)
	if own := rec.fields[llm.CacheSalt]; own != nil {
		prompt.CacheSalt += fmt.Sprint("-", seeded(dataset.AsText(own)).Uint32())
	}
	prompt.SharedPart = &p.sharedParts[index%len(p.order)]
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
