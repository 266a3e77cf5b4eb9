package evals

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"infercard/internal/llm"
)

const (
	tries        = 4
	firstBackOff = 500 * time.Millisecond
	maxStops     = 4 // OpenAI's interface takes no more
	maxReply     = 16 << 20
)

// A Candidate is a model on a server, with the way in which it is to answer.
type Candidate struct {
	Client   *llm.Client
	Dialect  llm.Dialect
	Sampling Sampling
	// Thinking is nil where it is left to the model.
	Thinking *bool
}

// ask tries a question until it gets a reply, backing off between tries.
func (c Candidate) ask(ctx context.Context, messages []Message, stops []string) (Reply, error) {
	fields := map[string]any(maps.Clone(c.Sampling))
	maps.Copy(fields, c.Dialect.Fields)
	// A stop string could fire inside thinking, so it goes to the server only where there is none.
	if c.Thinking != nil && !*c.Thinking && len(stops) > 0 {
		fields["stop"] = stops[:min(len(stops), maxStops)]
	}
	for try, pause := 1, firstBackOff; ; try, pause = try+1, 2*pause {
		reply, failure := c.askOnce(ctx, messages, fields)
		switch {
		case failure == nil:
			return reply, nil
		case failure.TooLong() && fields["max_tokens"] != nil && try < tries:
			delete(fields, "max_tokens") // the reply then has all that is left of the context
			continue
		case try == tries || !worthRetrying(failure):
			return reply, failure
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return reply, ctx.Err()
		}
	}
}

// Try asks an exam's first question, to show that it can be asked.
func (c Candidate) Try(ctx context.Context, exam *Exam) error {
	_, err := c.ask(ctx, exam.Questions[0].Messages, exam.Task.Stop)
	return err
}

func worthRetrying(f *llm.Failure) bool {
	return f.Status/100 != 4 || f.Status == http.StatusTooManyRequests || f.Status == http.StatusRequestTimeout
}

var errSilence = errors.New("silence")

// askOnce streams, so that a long reply is never taken for a hang.
func (c Candidate) askOnce(ctx context.Context, messages []Message, fields map[string]any) (Reply, *llm.Failure) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(c.Client.Silence, func() { cancel(errSilence) })
	defer silence.Stop()

	var refusal *llm.Failure
	// A service, unlike a client, takes nothing from OPENAI_* variables that are meant for another server.
	chat := openai.NewChatCompletionService(c.options(fields, &refusal)...)
	stream := chat.NewStreaming(ctx, c.params(messages))
	defer stream.Close() //nolint:errcheck // it only releases the connection
	var reply Reply
	var content, reasoning strings.Builder
	for stream.Next() && content.Len()+reasoning.Len() < maxReply {
		silence.Reset(c.Client.Silence)
		chunk := stream.Current()
		if chunk.Usage.CompletionTokens > 0 {
			reply.OutputTokens = new(int(chunk.Usage.CompletionTokens))
		}
		for _, choice := range chunk.Choices {
			content.WriteString(choice.Delta.Content)
			reasoning.WriteString(reasoningIn(choice.Delta))
			reply.FinishReason = cmp.Or(choice.FinishReason, reply.FinishReason)
		}
	}
	reply.Content, reply.Reasoning = content.String(), reasoning.String()
	switch err := stream.Err(); {
	case refusal != nil:
		return reply, refusal
	case errors.Is(context.Cause(ctx), errSilence):
		return reply, &llm.Failure{Class: llm.Timeout, Message: fmt.Sprintf("the server was silent for %v", c.Client.Silence)}
	case err != nil:
		return reply, &llm.Failure{Class: llm.Connection, Message: llm.ErrorMessage([]byte(err.Error()))}
	case reply.FinishReason == "" || reply.FinishReason == "abort" || reply.FinishReason == "error":
		return reply, &llm.Failure{Class: llm.CutStream, Message: "the stream ended before the reply did"}
	}
	return reply, nil
}

func (c Candidate) options(fields map[string]any, refusal **llm.Failure) []option.RequestOption {
	options := []option.RequestOption{
		option.WithBaseURL(c.Client.Base + "/v1/"), option.WithHTTPClient(c.Client.HTTP), option.WithMaxRetries(0),
		option.WithMiddleware(func(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
			request.Close = c.Client.OneShot
			response, err := next(request)
			if err != nil || response.StatusCode < http.StatusBadRequest {
				return response, err
			}
			defer response.Body.Close()
			body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status alone is enough
			*refusal = &llm.Failure{Class: llm.HTTPError, Status: response.StatusCode, Message: llm.ErrorMessage(body)}
			return nil, *refusal
		}),
	}
	if c.Client.Key != "" {
		options = append(options, option.WithAPIKey(c.Client.Key))
	}
	for name, value := range fields {
		options = append(options, option.WithJSONSet(name, value))
	}
	return options
}

func (c Candidate) params(messages []Message) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{
		Model:         c.Dialect.Model,
		StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
	}
	for _, m := range messages {
		turn := openai.UserMessage(m.Content)
		switch m.Role {
		case "system":
			turn = openai.SystemMessage(m.Content)
		case "assistant":
			turn = openai.AssistantMessage(m.Content)
		}
		params.Messages = append(params.Messages, turn)
	}
	return params
}

// reasoningIn reads thinking that comes in its own field, under either of its names.
func reasoningIn(delta openai.ChatCompletionChunkChoiceDelta) (text string) {
	for _, name := range []string{"reasoning", "reasoning_content"} {
		if field, ok := delta.JSON.ExtraFields[name]; ok && json.Unmarshal([]byte(field.Raw()), &text) == nil && text != "" {
			break
		}
	}
	return text
}
