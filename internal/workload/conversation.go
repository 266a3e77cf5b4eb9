package workload

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"infercard/internal/llm"
)

// A PlannedTurn is one request of a conversation, as far as it is known beforehand.
type PlannedTurn struct {
	// Pause comes before the turn.
	Pause time.Duration
	// input is the new message's tokens or, in a trace, the whole prompt's.
	input, output int
	// blocks and subAgents are a trace's.
	blocks    []uint32
	subAgents []subAgent
}

// A subAgent starts some time after the turn that holds it has ended. Its first pause is that time.
type subAgent []PlannedTurn

// A Conversation writes one user's turns. It keeps only the server's replies, and
// writes the rest anew from the seeds, so that thousands of long ones fit in memory.
type Conversation struct {
	Turns []PlannedTurn
	id    string
	// write returns a turn's prompt, with the history before it.
	write func(c *Conversation, turn int) llm.Prompt
	// replies holds the server's text for each turn. It is empty where other text stands in.
	replies []string
	// lastPrompt and lastReply are the server's counts for the last turn.
	lastPrompt, lastReply int
}

// KeepsReplies is false for a trace, whose prompts already hold their history.
func (c *Conversation) KeepsReplies() bool { return c.replies != nil }

// Prompt writes a turn, counted from 0. Text is made up for earlier turns that were never sent.
func (c *Conversation) Prompt(turn int) llm.Prompt {
	prompt := c.write(c, turn)
	prompt.Conversation = c.id
	return prompt
}

// Hear takes a served turn's reply into the history.
func (c *Conversation) Hear(turn int, text string, usage llm.Usage) {
	c.lastPrompt = max(0, usage.Input)
	c.lastReply = max(0, usage.Output)
	if c.KeepsReplies() {
		c.replies[turn] = text
	}
}

// idealAfter is for a turn that follows the one before. Only a reply that is sent back can be found again.
func (c *Conversation) idealAfter(replyIsSentBack bool) *llm.IdealHits {
	ideal := &llm.IdealHits{PromptsAlone: c.lastPrompt, WithReplies: c.lastPrompt}
	if replyIsSentBack {
		ideal.WithReplies += c.lastReply
	}
	return ideal
}

// SubAgents returns the conversations that begin once a turn has ended.
func (c *Conversation) SubAgents(turn int) (all []*Conversation) {
	for _, turns := range c.Turns[turn].subAgents {
		all = append(all, &Conversation{Turns: turns, id: c.id, write: c.write})
	}
	return all
}

// Conversation returns a user's conversation of this number. Its lengths and pauses follow
// from the seed alone, so every server gets the same work.
func (p Prompts) Conversation(user, number int) *Conversation {
	return p.conversation(user, number, seeded(p.Seed, user, number))
}

// FirstConversation returns a user's first conversation, and the turn at which to join it.
// Each turn of the workload is as likely as any other, as it would be on a server that had long been running.
func (p Prompts) FirstConversation(user int) (c *Conversation, turn int) {
	random := seeded(p.Seed, user, 0)
	for {
		c = p.conversation(user, 0, random)
		if random.IntN(p.fit.mostTurns) < len(c.Turns) {
			break
		}
	}
	// Multiples of the golden ratio spread any number of users evenly.
	_, age := math.Modf(float64(user+1) * math.Phi)
	return c, int(age * float64(len(c.Turns)))
}

func (p Prompts) conversation(user, number int, random *rand.Rand) (c *Conversation) {
	id := fmt.Sprintf("%x-%d-%d", p.Salt, user, number)
	switch {
	case p.Shape.Trace != nil:
		c = p.tracedConversation(id, p.fit.agents[random.IntN(len(p.fit.agents))])
	case p.Shape.Replay != nil:
		c = p.loggedConversation(id, p.fit.chats[random.IntN(len(p.fit.chats))])
	default:
		turns, fitting := p.drawTurns(random)
		c = p.generatedConversation(id, turns[:max(1, fitting)])
	}
	if !p.Shape.HasRecordedPauses() {
		for i := range c.Turns {
			c.Turns[i].Pause = time.Duration(random.ExpFloat64() * float64(p.Shape.MeanPause()))
		}
	}
	return c
}
