package evals

import (
	"context"
	"maps"
	"net/http"
	"time"

	"infercard/internal/llm"
)

const (
	tries        = 4
	firstBackOff = 500 * time.Millisecond
	maxStops     = 4 // OpenAI's interface takes no more
)

// A Model is a model on a server, with the way in which it is to answer.
type Model struct {
	Client   *llm.Client
	Dialect  llm.Dialect
	Sampling Sampling
	// Thinking is nil where it is left to the model.
	Thinking *bool
}

// ask tries a question until it gets a reply, backing off between tries.
func (c Model) ask(ctx context.Context, messages []llm.Turn, stops []string) (llm.Reply, error) {
	fields := map[string]any(maps.Clone(c.Sampling))
	// A stop string could fire inside thinking, so it goes to the server only where there is none.
	if c.Thinking != nil && !*c.Thinking && len(stops) > 0 {
		fields["stop"] = stops[:min(len(stops), maxStops)]
	}
	for try, pause := 1, firstBackOff; ; try, pause = try+1, 2*pause {
		reply, failure := c.Client.Ask(ctx, c.Dialect.Conversation(messages, fields))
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
func (c Model) Try(ctx context.Context, exam *QuestionSet) error {
	_, err := c.ask(ctx, exam.Questions[0].Messages, exam.Task.Stop)
	return err
}

func worthRetrying(f *llm.Failure) bool {
	return f.Status/100 != 4 || f.Status == http.StatusTooManyRequests || f.Status == http.StatusRequestTimeout
}
