package load

import (
	"context"
	"time"

	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/summary"
)

// A sender has one request in flight at a time.
type sender struct {
	run    *Run
	id     int
	stream llm.Stream

	previous time.Time
	inWindow int
	gaps     summary.GapCounts
}

func (r *Run) newSender(id int) *sender {
	s := &sender{run: r, id: id}
	s.stream.Client, s.stream.OnToken = r.level.Client, s.onToken
	return s
}

func (s *sender) onToken(arrived time.Time) {
	if !s.previous.IsZero() {
		s.gaps.Add(micros(arrived.Sub(s.previous)))
	}
	s.previous = arrived
	if s.run.window.holds(s.run.at(arrived)) {
		s.inWindow++
	}
}

// send counts latencies from due, or from the sending where that is zero.
func (s *sender) send(ctx context.Context, request llm.Request, prompt llm.Prompt, due time.Time) results.Request {
	s.previous, s.inWindow = time.Time{}, 0
	s.gaps.Reset()
	result := s.stream.Do(ctx, request)
	if due.IsZero() {
		due = result.Sent
	}
	row := results.Request{
		ScheduledUS: s.run.at(due), SentUS: s.run.at(result.Sent), EndUS: s.run.at(result.End), Outcome: results.OK,
		Chunks: result.Chunks, ChunksInWindow: s.inWindow,
		AskedInput: positive(prompt.InputTokens), AskedOutput: positive(prompt.OutputTokens),
		InputTokens: positive(result.Usage.Input), OutputTokens: positive(result.Usage.Output),
	}
	if prompt.MayStop {
		row.AskedOutput = nil
	}
	if result.Usage.Cached >= 0 {
		row.CachedTokens = new(result.Usage.Cached)
	}
	if result.Chunks > 0 {
		row.FirstUS, row.LastUS = new(s.run.at(result.First)), new(s.run.at(result.Last))
	}
	if result.Stamped > 0 {
		row.ReadLagUS, row.MergedChunks = new(micros(result.ReadLag)/result.Stamped), new(result.Merged)
	}
	if result.Cancelled {
		row.Outcome = results.Cancelled
	} else if result.Failure != nil {
		row.Outcome, row.Error = result.Failure.Class, result.Failure.Error()
	}
	s.run.finish(s.id, row, &s.gaps)
	return row
}

func positive(n int) *int {
	if n <= 0 {
		return nil
	}
	return &n
}
