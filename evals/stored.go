package evals

import (
	"slices"

	"infercard/internal/results"
)

// A StoredTask is what one run holds of a task.
type StoredTask struct {
	// Headline is zero where the task has no score yet.
	Headline results.Score
	Answers  []results.Answer
}

// isFinished is true of a finished sample too.
func (t StoredTask) isFinished() bool { return t.Headline.Headline && !t.Headline.Incomplete() }

// scored returns the verdicts that the score rests on, by their keys. With no score, that is all of them.
func (t StoredTask) scored() map[string]results.Sample {
	marks := t.Headline.Verdicts
	scored := map[string]results.Sample{}
	for _, answer := range t.Answers {
		sample := answer.Sample
		isMarked := 0 <= sample.Index && sample.Index < len(marks) && marks[sample.Index] != '-'
		counts := isMarked && sample.Attempt < t.Headline.SampleCount() || marks == ""
		if counts && sample.Outcome != results.RequestFailed {
			scored[sample.Key()] = sample
		}
	}
	return scored
}

// WouldReplace reports whether running beside the stored task would lose one of its answers, or its finished score.
func (r Runner) WouldReplace(stored StoredTask) bool {
	scored := stored.scored()
	byID := r.Set.byID()
	for _, sample := range scored {
		q, isInTask := byID[sample.ID]
		q.Attempt = sample.Attempt
		if !isInTask || sample.Asked != r.askedDigest(q) {
			return true
		}
	}
	shared := len(among(r.Planned, scored))
	oneHoldsTheOther := shared == len(scored) || shared == len(r.Planned)
	return stored.isFinished() && !oneHoldsTheOther
}

// AtLeast returns the planned questions, or those of a finished score that holds them all.
func (r Runner) AtLeast(stored StoredTask) []Question {
	scored := stored.scored()
	holdsPlanned := len(among(r.Planned, scored)) == len(r.Planned)
	if stored.isFinished() && holdsPlanned {
		return among(repeated(r.Set.Questions, stored.Headline.SampleCount()), scored)
	}
	return r.Planned
}

// Reusable returns the stored replies to those of the questions that were asked as they would be now.
func (r Runner) Reusable(stored StoredTask, questions []Question) (reusable []results.Answer) {
	wanted := map[string]Question{}
	for _, q := range questions {
		wanted[q.Key()] = q
	}
	for _, answer := range stored.Answers {
		q, isWanted := wanted[answer.Sample.Key()]
		hasReply := answer.Sample.Outcome != results.RequestFailed
		if isWanted && hasReply && answer.Sample.Asked == r.askedDigest(q) {
			reusable = append(reusable, answer)
		}
	}
	return reusable
}

func among(questions []Question, samples map[string]results.Sample) []Question {
	return slices.DeleteFunc(slices.Clone(questions), func(q Question) bool {
		_, found := samples[q.Key()]
		return !found
	})
}
