package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/respjson"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"infercard/internal/results"
)

// MaxReplyBytes is the most text that a reply may hold.
const MaxReplyBytes = 16 << 20

// A Reply is what a model wrote.
type Reply struct {
	Content, Reasoning, FinishReason string
	ToolCalls                        []results.ToolCall
	// Tokens is empty unless the server gave logprobs.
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

	reply, failure := readChunks(watched, stream)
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

func readChunks(ctx context.Context, stream *ssestream.Stream[openai.ChatCompletionChunk]) (Reply, *Failure) {
	var parts replyParts
	for stream.Next() {
		if err := parts.add(stream.Current()); err != nil {
			return parts.reply(), notAChatChunk(err)
		}
		if parts.content.Len()+parts.reasoning.Len()+parts.calls.size > MaxReplyBytes {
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
	content, reasoning strings.Builder
	finishReason       string
	model              string
	calls              callParts
	tokens             []results.Token
}

func (p *replyParts) add(chunk openai.ChatCompletionChunk) error {
	p.model = cmp.Or(p.model, chunk.Model)
	for _, choice := range chunk.Choices {
		for _, part := range choice.Delta.ToolCalls {
			p.calls.add(part)
		}
		for _, token := range choice.Logprobs.Content {
			p.tokens = append(p.tokens, tokenOf(token))
		}
		fields := choice.Delta.JSON
		content, err := firstText(fields.Content)
		if err != nil {
			return err
		}
		reasoning, err := firstText(fields.ExtraFields["reasoning"], fields.ExtraFields["reasoning_content"])
		if err != nil {
			return err
		}
		p.content.WriteString(content)
		p.reasoning.WriteString(reasoning)
		p.finishReason = cmp.Or(choice.FinishReason, p.finishReason)
	}
	return nil
}

func (p *replyParts) reply() Reply {
	return Reply{
		Content:      p.content.String(),
		Reasoning:    p.reasoning.String(),
		FinishReason: p.finishReason,
		ToolCalls:    p.calls.whole(),
		Tokens:       p.tokens,
		Model:        p.model,
	}
}

// tokenOf leaves out the alternatives that are only part of a character, since their texts cannot be told apart.
func tokenOf(given openai.ChatCompletionTokenLogprob) results.Token {
	token := results.Token{Text: given.Token, Top: map[string]float64{given.Token: given.Logprob}}
	for _, other := range given.TopLogprobs {
		if other.Token != "" && !strings.ContainsRune(other.Token, utf8.RuneError) {
			token.Top[other.Token] = other.Logprob
		}
	}
	return token
}

// firstText returns the first of the fields that holds any text. A value that is not a string is
// an error: the SDK lets it pass, and the reply would then be graded as if the model had not written it.
func firstText(fields ...respjson.Field) (string, error) {
	for _, field := range fields {
		if field.Raw() == respjson.Omitted {
			continue
		}
		var text string
		if err := json.Unmarshal([]byte(field.Raw()), &text); err != nil {
			return "", err
		}
		if text != "" {
			return text, nil
		}
	}
	return "", nil
}
