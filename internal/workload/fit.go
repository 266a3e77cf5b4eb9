package workload

import (
	"cmp"
	"fmt"
	"slices"

	"infercard/internal/llm"
	"infercard/internal/results"
)

// sampledConversations is how many generated conversations are drawn to learn how much of them fits.
const sampledConversations = 1000

// A fit is the part of a trace, or of conversations, that fits a server's context.
type fit struct {
	rows      []traceRow
	agents    [][]PlannedTurn
	chats     []chat
	mostTurns int
	// longest is a trace's longest request.
	longest PlannedTurn

	requests, tokens               int
	leftOutRequests, leftOutTokens int
}

func (p Prompts) fits(tokens int) bool { return p.Context == 0 || tokens <= p.Context }

// count returns whether the request is kept.
func (f *fit) count(tokens int, isKept bool) bool {
	f.requests++
	f.tokens += tokens
	if !isKept {
		f.leftOutRequests++
		f.leftOutTokens += tokens
	}
	return isKept
}

// Fitted leaves out the turns and rows that are too long for the context. It never trims a prompt, which
// would break the prefix that it shares. The error says that too little is left to measure.
func (p Prompts) Fitted() (Prompts, error) {
	p.fit = &fit{}
	switch {
	case p.Shape.Trace != nil:
		p.fitTrace()
	case p.Shape.Replay != nil:
		p.fitChats()
	default:
		p.fitGenerated()
	}
	needed := min(2, p.Shape.turns().Stated())
	if len(p.fit.rows) < 2 && p.fit.mostTurns < needed {
		return p, fmt.Errorf("too little of it fits the server's context of %d tokens; raise max_len", p.Context)
	}
	return p, nil
}

func (p Prompts) fitGenerated() {
	for i := range sampledConversations {
		turns, fitting := p.drawTurns(seeded(p.Seed, " sample ", i))
		p.fit.mostTurns = max(p.fit.mostTurns, fitting)
		tokens := p.Shape.Talk.System
		for k, turn := range turns {
			tokens += turn.input + turn.output
			p.fit.count(tokens, k < fitting)
		}
	}
}

func (p Prompts) fitChats() {
	for _, c := range p.Shape.Replay.chats {
		fitting := 0
		beyondRecorded := 0 // the server's replies, which make the history, may each reach their limit
		for i, request := range c.requests {
			length, _ := p.lengthOf(c, i)
			beyondRecorded += max(0, length-cmp.Or(request.output, openEndedTokens))
			tokens := request.atMost + beyondRecorded
			if p.fit.count(tokens, fitting == i && p.fits(tokens)) {
				fitting++
			}
		}
		if fitting > 0 {
			c.requests = c.requests[:fitting]
			p.fit.chats = append(p.fit.chats, c)
			p.fit.mostTurns = max(p.fit.mostTurns, fitting)
		}
	}
}

func (p Prompts) fitTrace() {
	for _, row := range p.Shape.Trace.rows {
		if p.keepsTraced(row.request(), true) {
			p.fit.rows = append(p.fit.rows, row)
		}
	}
	for _, turns := range p.Shape.Trace.agents {
		if kept := p.fitAgent(turns, true); len(kept) > 0 {
			p.fit.agents = append(p.fit.agents, kept)
			p.fit.mostTurns = max(p.fit.mostTurns, len(kept))
		}
	}
}

func (p Prompts) keepsTraced(request PlannedTurn, isReached bool) bool {
	tokens := request.input + request.output
	isKept := p.fit.count(tokens, isReached && p.fits(tokens))
	if isKept && request.input >= p.fit.longest.input {
		p.fit.longest = request
	}
	return isKept
}

// fitAgent hands the sub-agents of a turn that is left out to the kept turn before it.
func (p Prompts) fitAgent(turns []PlannedTurn, isReached bool) (kept []PlannedTurn) {
	for _, turn := range turns {
		subAgents := turn.subAgents
		turn.subAgents = nil
		if p.keepsTraced(turn, isReached) {
			kept = append(kept, turn)
		}
		for _, sub := range subAgents {
			if own := p.fitAgent(sub, len(kept) > 0); len(own) > 0 {
				parent := &kept[len(kept)-1]
				parent.subAgents = append(parent.subAgents, own)
			}
		}
	}
	return kept
}

// LeftOut says how much did not fit. It is empty where all did.
func (p Prompts) LeftOut() (left results.LeftOut) {
	if p.fit == nil || p.fit.leftOutRequests == 0 {
		return left
	}
	if p.Shape.Trace != nil || p.Shape.Replay != nil {
		left.LeftOutRequests = new(p.fit.leftOutRequests)
	}
	left.LeftOutShare = new(float64(p.fit.leftOutRequests) / float64(p.fit.requests))
	left.LeftOutTokenShare = new(float64(p.fit.leftOutTokens) / float64(p.fit.tokens))
	return left
}

// longPrompt shows whether the server takes the workload's prompts whole.
func (p Prompts) longPrompt(index int) llm.Prompt {
	if p.Shape.Trace == nil {
		c := p.Conversation(-1, index)
		return c.Prompt(len(c.Turns) - 1)
	}
	request := p.fit.longest
	request.blocks = slices.Clip(request.blocks)
	if p.Shape.Output != (Length{}) {
		request.output = min(request.output, p.Shape.Output.Mean)
	}
	return p.newHashedWriter(fmt.Sprint(p.Salt, " probe ", index)).prompt(request)
}
