package evals

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"time"

	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/task"
)

const (
	tries        = 4
	firstBackOff = 500 * time.Millisecond
	maxStops     = 4 // OpenAI's interface takes no more
	// A token limit that does not fit is lowered by an eighth at a time, until no answer would fit in it.
	limitSteps  = 8
	lowestLimit = 32
	topLogprobs = 5
)

// A Model is a model on a server, with the way in which it is to answer.
type Model struct {
	Client   *llm.Client
	Dialect  llm.Dialect
	Sampling task.Sampling
	// Thinking is nil where it is left to the model.
	Thinking *bool
	// Answerer is shared by all the tasks of a run.
	Answerer *Answerer
}

// A response is a reply, and how it came about.
type response struct {
	llm.Reply
	// sampling is what was sent.
	sampling task.Sampling
	took     time.Duration
}

// answeredBy is a digest, since a model's name may be a private path.
func (r response) answeredBy() string {
	if r.Model == "" {
		return ""
	}
	return task.Digest(r.Model)
}

// noteOrigin records in a sample who gave its reply, how soon, and under which sampling.
func (r Runner) noteOrigin(sample *results.Sample, got response) {
	sample.AnsweredBy = got.answeredBy()
	sample.Seconds = new(got.took.Round(time.Millisecond).Seconds())
	if sent := got.sampling.String(); sent != r.Model.Sampling.ForAttempt(sample.Attempt).String() {
		sample.Sampling = r.Scrub(sent)
	}
}

// ask tries a question until it gets a reply, backing off between tries.
func (m Model) ask(ctx context.Context, t *task.Task, q Question, room *room) (response, error) {
	messages := q.turns()
	stops := t.Stop
	fields := llm.Fields(maps.Clone(m.Sampling.ForAttempt(q.Attempt)))
	if q.whole != nil {
		fields[llm.Messages] = q.whole
	}
	if q.tools != "" {
		fields[llm.Tools] = json.RawMessage(q.tools)
	}
	if t.IsDrift() {
		fields["logprobs"] = true
		fields["top_logprobs"] = topLogprobs
	}
	// A stop string could fire inside thinking, so it goes to the server only where there is none.
	thinkingOff := m.Thinking != nil && !*m.Thinking
	if thinkingOff && len(stops) > 0 {
		fields["stop"] = stops[:min(len(stops), maxStops)]
	}
	for try := 1; ; try++ {
		leave, err := room.enter(ctx)
		if err != nil {
			return response{}, err
		}
		got, failure := m.askWithinContext(ctx, messages, fields)
		leave(failure)
		if failure == nil {
			return got, m.Answerer.check(got)
		}
		if try == tries || failure.Lasting() || failure.TooLong() {
			return got, failure
		}
		pause := firstBackOff << (try - 1) // it doubles with each try
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return got, ctx.Err()
		}
	}
}

// askWithinContext lowers the token limit until the server takes it. The steps
// are small, since a refusal costs little and a limit that is too low costs answers.
func (m Model) askWithinContext(ctx context.Context, messages []llm.Turn, planned llm.Fields) (response, *llm.Failure) {
	fields := maps.Clone(planned)
	var got response
	attempt := func(dialect llm.Dialect) (llm.Fields, *llm.Failure) {
		sent := dialect.TaskFields(fields)
		began := time.Now()
		reply, failure := m.Client.Ask(ctx, dialect.Conversation(messages, fields))
		got = response{Reply: reply, sampling: samplingIn(sent), took: time.Since(began)}
		if failure != nil && failure.LimitSpent() {
			got.FinishReason = "length"
			return sent, nil
		}
		return sent, failure
	}
	var firstRefusal *llm.Failure
	for {
		failure := m.Client.Negotiate(ctx, m.Dialect, llm.Chat, attempt)
		if failure == nil || !failure.TooLong() || got.hasBegun() {
			return got, failure
		}
		firstRefusal = cmp.Or(firstRefusal, failure)
		limit := task.Sampling(fields).Limit()
		if limit <= lowestLimit {
			return got, firstRefusal
		}
		fields[llm.MaxTokens] = limit - limit/limitSteps
	}
}

func (r response) hasBegun() bool { return r.Content != "" || r.Reasoning != "" }

// endsTask reports whether the questions after one that met this error would fare no better.
func endsTask(err error) bool {
	failure := llm.FailureOf(err)
	isOutOfMoney := failure.Class == llm.OverBudget || failure.OutOfCredit()
	isTurnedAway := failure.Status == http.StatusPaymentRequired || failure.Status == http.StatusTooManyRequests
	return errors.Is(err, errOtherModel) || isOutOfMoney || isTurnedAway
}

// Try asks a set's first question, to show that it can be asked.
func (m Model) Try(ctx context.Context, set *QuestionSet) error {
	_, err := m.ask(ctx, set.Task, set.Questions[0], newRoom(1))
	return err
}
