package evals

import (
	"slices"

	"infercard/internal/results"
	"infercard/internal/task"
)

// WouldReplace reports whether running beside the stored task would lose one of its answers, or its finished score.
func (r Runner) WouldReplace(stored task.Stored) bool {
	scored := stored.Scored()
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
	return stored.IsFinished() && !oneHoldsTheOther
}

// AtLeast returns the planned questions, or those of a finished score that holds them all.
func (r Runner) AtLeast(stored task.Stored) []Question {
	scored := stored.Scored()
	holdsPlanned := len(among(r.Planned, scored)) == len(r.Planned)
	if stored.IsFinished() && holdsPlanned {
		return among(repeated(r.Set.Questions, stored.Headline.SampleCount()), scored)
	}
	return r.Planned
}

// Reusable returns the stored replies to those of the questions that were asked as they would be now.
func (r Runner) Reusable(stored task.Stored, questions []Question) (reusable []results.Answer) {
	wanted := map[string]Question{}
	for _, q := range questions {
		wanted[q.Key()] = q
	}
	for _, answer := range stored.Answers {
		q, isWanted := wanted[answer.Sample.Key()]
		hasReply := answer.Sample.Outcome != results.RequestFailed || awaitsVerdict(answer)
		if isWanted && hasReply && answer.Sample.Asked == r.digestFor(q, answer) {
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
