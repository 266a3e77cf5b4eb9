package workload

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"infercard/internal/dataset"
	"infercard/internal/llm"
)

// fewestBytesPerToken errs on the long side, for deciding what fits before any server has counted it.
const fewestBytesPerToken = 3

// A chat is a recorded conversation, and the requests that it took.
type chat struct {
	turns []turn
	// request goes with each turn.
	request
	requests []chatRequest
	own      ownStart
}

// requestOf sends the turns as they are given.
func (c chat) requestOf(turns []turn) record {
	rec := newRecord(exchange{sent: turns})
	rec.request = c.request
	return rec
}

// A chatRequest sends the turns before end. The turn at end, if there is one, is its recorded reply.
type chatRequest struct {
	end int
	// output is 0 where no reply was recorded.
	output int
	// atMost is about the most tokens that the request and its reply can hold.
	atMost int
}

func readChat(row dataset.Row) (chat, unsent, error) {
	source, outer := openRecord(row)
	all, isScript, err := readAllTurns(source)
	if err != nil {
		return chat{}, unsent{}, err
	}
	turns := all
	if isScript {
		turns = fromFirstUser(all)
	}
	c := chat{turns: turns}
	left := unsent{turns: len(all) - len(turns)}
	if c.request, left.fields, err = readRequest(source, outer); err != nil {
		return chat{}, unsent{}, err
	}
	size := len(dataset.AsText(c.fields))
	for i, t := range turns {
		left.fields = append(left.fields, t.unsent...)
		size += t.size() + templatePerTurn*fewestBytesPerToken/2
		asks := t.isToolResult() || t.isUser() && t.size() > 0
		isLast := i == len(turns)-1
		switch {
		case asks && (isLast || turns[i+1].isUnrecorded):
			c.requests = append(c.requests, chatRequest{end: i + 1, atMost: size/fewestBytesPerToken + openEndedTokens})
			size += openEndedTokens * fewestBytesPerToken
		case asks && turns[i+1].role == "assistant":
			replySize := turns[i+1].size()
			output := max(1, (replySize+bytesPerToken-1)/bytesPerToken)
			atMost := (size + replySize) / fewestBytesPerToken
			c.requests = append(c.requests, chatRequest{end: i + 1, output: output, atMost: atMost})
		}
	}
	return c, left, nil
}

// size is the bytes of a turn's text and tool calls.
func (t turn) size() int {
	return len(t.text()) + len(dataset.AsText(cmp.Or(t.fields["tool_calls"], t.fields["function_call"])))
}

// callsTool reports whether the turns after this one answer it by name, so that no other reply could stand for it.
func (t turn) callsTool() bool {
	return t.fields["tool_calls"] != nil || t.fields["function_call"] != nil
}

// lengthOf is a turn's forced length or, if its reply may stop by itself, its token limit.
func (p Prompts) lengthOf(recorded chat, turn int) (tokens int, mayStop bool) {
	asked := recorded.requests[turn]
	switch {
	case p.Shape.Output != Length{}:
		return p.Shape.Output.draw(seeded(p.Seed, asked.atMost, turn)), false
	case p.Shape.Replay.RecordedLengths && asked.output > 0:
		return asked.output, false
	}
	return cmp.Or(recorded.limit, roomyLimit(asked.output)), true
}

func (p Prompts) loggedConversation(id string, recorded chat) *Conversation {
	turns := make([]PlannedTurn, len(recorded.requests))
	for i, asked := range recorded.requests {
		turns[i].output = asked.output
		if tokens, mayStop := p.lengthOf(recorded, i); !mayStop {
			turns[i].output = tokens
		}
	}
	write := func(c *Conversation, turn int) llm.Prompt { return p.writeLogged(c, recorded, turn) }
	return &Conversation{Turns: turns, id: id, replies: make([]string, len(turns)), write: write}
}

func (p Prompts) writeLogged(c *Conversation, recorded chat, number int) llm.Prompt {
	turns := slices.Clone(recorded.turns[:recorded.requests[number].end])
	lastIsSentBack := false
	for i, earlier := range recorded.requests[:number] {
		reply := &turns[earlier.end]
		lastIsSentBack = c.replies[i] != "" && !reply.callsTool() && !turns[earlier.end+1].isToolResult()
		if lastIsSentBack {
			*reply = turn{role: reply.role, content: c.replies[i]}
		} else if reply.isUnrecorded {
			reply.content = strings.Repeat(" so", cmp.Or(c.Turns[i].output, openEndedTokens/2))
		}
	}
	prompt, _ := recorded.requestOf(turns).prompt(p.Shape.Replay.isLog) // only an image can fail, and it has none
	// Users share the file's records. A mark keeps each conversation apart, and another each level's preambles.
	prompt.Mark = recorded.own.mark(c.id)
	prompt = prompt.Marked()
	if recorded.own.preamble > 0 {
		prompt.Mark = ownStart{}.mark(fmt.Sprint(p.Salt))
		prompt = prompt.Marked()
	}
	prompt.OutputTokens, prompt.MayStop = p.lengthOf(recorded, number)
	prompt.Ideal = &llm.IdealHits{WithReplies: recorded.own.preamble / bytesPerToken}
	if number > 0 {
		prompt.Ideal = c.idealAfter(lastIsSentBack)
	}
	return prompt
}
