package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
)

// MaxReplyBytes is the most text that a reply may hold.
const MaxReplyBytes = 16 << 20

// A Reply is what a model wrote.
type Reply struct {
	Content, Reasoning, FinishReason string
	// OutputTokens is nil if the server did not count them.
	OutputTokens *int
}

// Conversation writes a chat request whose reply is to be read, with fields such as the sampling.
func (d Dialect) Conversation(turns []Turn, fields map[string]any) Request {
	body := d.streamed()
	body["messages"] = turnsAsMessages(turns)
	maps.Copy(body, fields)
	maps.Copy(body, d.Fields)
	return Request{Path: "/v1/chat/completions", Body: encode(body)}
}

// Ask returns the text of a streamed reply, which may be empty. It never retries.
func (c *Client) Ask(ctx context.Context, request Request) (reply Reply, failure *Failure) {
	var content, reasoning strings.Builder
	stream := Stream{Client: c, onEvent: func(event []byte) *Failure {
		var decoded struct {
			Choices []struct {
				Delta struct {
					Content, Reasoning string
					ReasoningContent   string `json:"reasoning_content"`
				}
				FinishReason string `json:"finish_reason"`
			}
		}
		if err := json.Unmarshal(event, &decoded); err != nil {
			return &Failure{Class: BadStream, Message: "an event is not a chat chunk: " + err.Error()}
		}
		for _, choice := range decoded.Choices {
			content.WriteString(choice.Delta.Content)
			reasoning.WriteString(cmp.Or(choice.Delta.Reasoning, choice.Delta.ReasoningContent))
			reply.FinishReason = cmp.Or(choice.FinishReason, reply.FinishReason)
		}
		if content.Len()+reasoning.Len() > MaxReplyBytes {
			return &Failure{Class: BadStream, Message: fmt.Sprintf("the reply is over %d MiB; lower max_tokens", MaxReplyBytes>>20)}
		}
		return nil
	}}
	result := stream.Do(ctx, request)
	reply.Content, reply.Reasoning = content.String(), reasoning.String()
	if result.Usage.Output > 0 {
		reply.OutputTokens = &result.Usage.Output
	}
	switch {
	case result.Cancelled:
		return reply, connectionFailure(ctx.Err())
	case result.Failure != nil && result.Failure.Class != NoOutput:
		return reply, result.Failure
	}
	return reply, nil
}
