package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"infercard/internal/results"
)

// MaxReplyBytes is the most text that a reply may hold.
const MaxReplyBytes = 16 << 20

// A Reply is what a model wrote.
type Reply struct {
	Content, Reasoning, FinishReason string
	ToolCalls                        []results.ToolCall
	// Tokens is empty unless the server gave logprobs whose tokens spell the reply.
	Tokens []results.Token
	// A count is nil if the server gave none.
	InputTokens, CachedTokens, CacheWriteTokens, OutputTokens *int
	// Model is the name that the reply gives its model, if any.
	Model string
}

type chatRequest = openai.ChatCompletionNewParams

// Conversation writes a chat request for Ask, with fields such as the sampling.
func (d Dialect) Conversation(turns []Turn, fields map[string]any) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: d.Model}
	for _, turn := range turns {
		params.Messages = append(params.Messages, turn.sdkMessage())
	}
	params.SetExtraFields(d.TaskFields(fields)) // option.WithJSONSet would take a name with a dot for a path
	return params
}

func (t Turn) sdkMessage() openai.ChatCompletionMessageParamUnion {
	switch t.Role {
	case "system":
		return openai.SystemMessage(t.Content)
	case "assistant":
		return openai.AssistantMessage(t.Content)
	}
	return openai.UserMessage(t.Content)
}

// Ask returns the text of a reply, which may be empty. It never retries.
// It streams, so that a long reply is not taken for a silent server.
func (c *Client) Ask(ctx context.Context, params openai.ChatCompletionNewParams) (Reply, *Failure) {
	encoded, _ := json.Marshal(params) // sending them reports any error
	settle, refusal := c.reserve(ctx, encoded, true)
	if refusal != nil {
		return Reply{}, refusal
	}
	var body checkedBody
	reply, failure := c.askThrough(ctx, &body, params)
	settle(billed(body.usage, body.events.shown, failure))
	reply.InputTokens = nilIfUncounted(body.usage.Input)
	reply.CachedTokens = nilIfUncounted(body.usage.Cached)
	reply.CacheWriteTokens = nilIfUncounted(body.usage.CacheWrite)
	reply.OutputTokens = nilIfUncounted(body.usage.Output)
	return reply, c.withoutHeaders(failure)
}

func nilIfUncounted(tokens int) *int {
	if tokens <= 0 {
		return nil
	}
	return &tokens
}

func (c *Client) askThrough(ctx context.Context, body *checkedBody, params chatRequest) (Reply, *Failure) {
	watched, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	body.events.silence.watch(watched, c.Silence, cancel)

	chat := openai.NewChatCompletionService(c.sdkOptions()...)
	stream := chat.NewStreaming(watched, params, option.WithMiddleware(body.wrap))
	defer stream.Close() //nolint:errcheck // it only releases the connection
	// The body finds the error events. The SDK would take "error": null for one.
	stream.WithEventsMode()

	reply, failure := readChunks(watched, stream, &body.written)
	switch {
	case !failure.interrupted():
		return reply, failure
	case wasSilent(watched):
		return reply, silenceFailure(c.Silence)
	case ctx.Err() != nil:
		return reply, connectionFailure(ctx.Err())
	}
	return reply, failure
}

func readChunks(
	ctx context.Context, stream *ssestream.Stream[openai.ChatCompletionChunk], written *written,
) (Reply, *Failure) {
	parts := replyParts{written: written}
	for stream.Next() {
		if err := parts.add(stream.Current()); err != nil {
			return parts.reply(), notAChatChunk(err)
		}
		if len(written.content)+len(written.reasoning)+parts.calls.size > MaxReplyBytes {
			message := fmt.Sprintf("the reply is over %d MiB; lower max_tokens", MaxReplyBytes>>20)
			return parts.reply(), &Failure{Class: BadStream, Message: message}
		}
	}
	err := sdkError(ctx, stream.Err())
	if err == nil {
		return parts.reply(), nil
	}
	if failure, ok := errors.AsType[*Failure](err); ok {
		return parts.reply(), failure
	}
	return parts.reply(), notAChatChunk(err)
}

func notAChatChunk(err error) *Failure {
	return &Failure{Class: BadStream, Message: "an event is not a chat chunk: " + err.Error()}
}

// replyParts adds up the chunks of a reply.
type replyParts struct {
	written      *written
	finishReason string
	calls        callParts
	tokens       []results.Token
}

func (p *replyParts) add(chunk openai.ChatCompletionChunk) error {
	for _, choice := range chunk.Choices {
		if !isKnownContent(choice.Delta.JSON.Content.Raw()) {
			return errors.New("its content is neither text, nor parts that hold text or thinking")
		}
		for _, part := range choice.Delta.ToolCalls {
			p.calls.add(part)
		}
		p.tokens = append(p.tokens, tokensOf(choice.Logprobs.Content)...)
		p.finishReason = cmp.Or(choice.FinishReason, p.finishReason)
	}
	return nil
}

func (p *replyParts) reply() Reply {
	content := unescaped(p.written.content)
	reasoning := unescaped(p.written.reasoning)
	return Reply{
		Content:      content,
		Reasoning:    reasoning,
		FinishReason: p.finishReason,
		ToolCalls:    p.calls.whole(),
		Tokens:       spelling(p.tokens, reasoning+content),
		Model:        p.written.model,
	}
}
