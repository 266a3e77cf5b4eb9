package load

import (
	"context"
	"time"

	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/summary"
)

// A sender has one request in flight at a time, and gives the recorder a row for each.
type sender struct {
	recorder *Recorder
	pending  *pending
	stream   llm.Stream

	// These are of the request in flight.
	lastChunk      time.Time
	chunksInWindow int
	gaps           summary.GapCounts
	// gapCounters is nil unless the request is of the window, and the level has an Ending.
	gapCounters []*counter
}

func (r *Recorder) newSender() *sender {
	s := &sender{recorder: r, pending: r.newPending()}
	s.stream.Client = r.client
	s.stream.OnToken = s.onToken
	return s
}

func (s *sender) onToken(arrived time.Time) {
	if s.lastChunk.IsZero() {
		s.pending.firstUS.Store(int64(s.recorder.at(arrived)))
	} else {
		gap := micros(arrived.Sub(s.lastChunk))
		s.gaps.Add(gap)
		for _, c := range s.gapCounters {
			c.add(gap)
		}
	}
	s.lastChunk = arrived
	if s.recorder.window.holds(s.recorder.at(arrived)) {
		s.chunksInWindow++
	}
}

// sendNow sends a request whose latencies count from its sending.
func (s *sender) sendNow(ctx context.Context, step Step) results.Request {
	s.recorder.expect(s.pending, time.Now(), step.Class)
	result := s.do(ctx, step)
	row := s.row(step, result, result.Sent)
	s.finish(row)
	return row
}

// sendDue sends a request that the recorder already expects. Its latencies count from when it was due.
func (s *sender) sendDue(ctx context.Context, step Step, due time.Time) {
	result := s.do(ctx, step)
	s.finish(s.row(step, result, due))
}

func (s *sender) do(ctx context.Context, step Step) llm.Result {
	s.lastChunk = time.Time{}
	s.chunksInWindow = 0
	s.gaps.Reset()
	s.gapCounters = nil
	if s.recorder.window.holds(s.recorder.now()) {
		s.gapCounters = s.recorder.watch.gaps[step.Class]
	}
	s.pending.firstUS.Store(0)
	s.pending.isSent.Store(true)
	defer s.pending.isSent.Store(false)
	return s.stream.Do(ctx, step.Request)
}

func (s *sender) finish(row results.Request) {
	s.recorder.record(row, &s.gaps)
	s.recorder.release(s.pending)
}

func (s *sender) row(step Step, result llm.Result, due time.Time) results.Request {
	prompt := step.Prompt
	at := s.recorder.at
	row := results.Request{
		Class:            step.Class,
		ScheduledUS:      at(due),
		SentUS:           at(result.Sent),
		EndUS:            at(result.End),
		Chunks:           result.Chunks,
		ChunksInWindow:   s.chunksInWindow,
		AskedInput:       positive(prompt.InputTokens),
		InputTokens:      positive(result.Usage.Input),
		OutputTokens:     positive(result.Usage.Output),
		HiddenTokens:     positive(result.Hidden),
		Words:            positive(result.Words),
		EarlyWords:       positive(result.EarlyWords),
		CacheWriteTokens: positive(result.Usage.CacheWrite),
		EarlyChunks:      positive(result.Early),
	}
	if !prompt.MayStop {
		row.AskedOutput = positive(prompt.OutputTokens)
	}
	if prompt.Ideal != nil {
		row.IdealTokens = new(prompt.Ideal.WithReplies)
		row.IdealLeast = new(prompt.Ideal.PromptsAlone)
	}
	if prompt.SharedPart != nil && row.InputTokens != nil {
		row.IdealTokens = new(int(*prompt.SharedPart * float64(*row.InputTokens)))
	}
	if result.Usage.Cached >= 0 {
		row.CachedTokens = new(result.Usage.Cached)
	}
	if drafts := result.Drafts; drafts.AreKnown {
		row.DraftTokens = new(drafts.Tokens)
		row.AcceptedTokens = new(drafts.Accepted)
	}
	if result.Chunks > 0 {
		row.FirstUS = new(at(result.First))
		row.LastUS = new(at(result.Last))
		row.BunchedChunks = new(result.Bunched)
	}
	if !result.LastShown.IsZero() {
		row.LastShownUS = new(at(result.LastShown))
	}
	if result.Thought {
		row.Thought = new(1)
	}
	if result.Stamped > 0 {
		row.ReadLagUS = new(micros(result.ReadLag) / result.Stamped)
		row.MergedChunks = new(result.Merged)
	}
	switch {
	case result.Cancelled:
		row.Outcome = results.Cancelled
	case result.Failure != nil:
		row.Outcome = result.Failure.Class
		row.Error = result.Failure.Error()
		if step.OnPrivateFailure != nil {
			step.OnPrivateFailure(result.Failure)
			row.Error = result.Failure.Unquoted().Error()
		}
		if result.Failure.RateLimited() {
			row.RateLimited = new(1)
		}
	default:
		row.Outcome = results.OK
	}
	return row
}

func positive(n int) *int {
	if n <= 0 {
		return nil
	}
	return &n
}
