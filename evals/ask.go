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
func (m Model) ask(ctx context.Context, messages []llm.Turn, stops []string) (llm.Reply, error) {
	fields := map[string]any(maps.Clone(m.Sampling))
	// A stop string could fire inside thinking, so it goes to the server only where there is none.
	thinkingOff := m.Thinking != nil && !*m.Thinking
	if thinkingOff && len(stops) > 0 {
		fields["stop"] = stops[:min(len(stops), maxStops)]
	}
	for try := 1; ; try++ {
		reply, failure := m.Client.Ask(ctx, m.Dialect.Conversation(messages, fields))
		switch {
		case failure == nil:
			return reply, nil
		case failure.TooLong() && fields["max_tokens"] != nil && try < tries:
			delete(fields, "max_tokens") // the reply then has all that is left of the context
			continue
		case try == tries || !worthRetrying(failure):
			return reply, failure
		}
		pause := firstBackOff << (try - 1) // it doubles with each try
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return reply, ctx.Err()
		}
	}
}

// Try asks a set's first question, to show that it can be asked.
func (m Model) Try(ctx context.Context, set *QuestionSet) error {
	_, err := m.ask(ctx, set.Questions[0].Messages, set.Task.Stop)
	return err
}

// thinkingOn reports whether the model was told to think.
func thinkingOn(thinking *bool) bool {
	return thinking != nil && *thinking
}

func worthRetrying(f *llm.Failure) bool {
	ourMistake := f.Status/100 == 4
	return !ourMistake || f.Status == http.StatusTooManyRequests || f.Status == http.StatusRequestTimeout
}
