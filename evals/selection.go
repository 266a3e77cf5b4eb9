package evals

import (
	"cmp"
	"slices"

	"infercard/internal/results"
)

// assumedContext is taken for a server that does not say how long a prompt it holds.
const assumedContext = 32 << 10

// A Selection is how much of a task to ask. Zero values are the defaults.
type Selection struct {
	Limit, Seed int
	// Samples is how many replies each question gets.
	Samples int
	// Context is the server's, in tokens. Longer needles are left out.
	Context int
}

// Select returns a question for each request to make, with the first samples first.
func (s *QuestionSet) Select(wanted Selection) (planned []Question) {
	context := cmp.Or(wanted.Context, assumedContext)
	fitting := *s
	// The shortest stay, so that a context too small for any is reported.
	fitting.Questions = slices.DeleteFunc(slices.Clone(s.Questions), func(q Question) bool {
		return q.needle != nil && q.needle.K > 1 && q.needle.Tokens() > context
	})
	return repeated(fitting.Sample(wanted.Limit, wanted.Seed), s.Task.SampleCount(wanted.Samples))
}

func repeated(questions []Question, samples int) (all []Question) {
	for attempt := range samples {
		for _, q := range questions {
			q.Attempt = attempt
			all = append(all, q)
		}
	}
	return all
}

// samplesIn is how many replies each of the planned questions gets.
func samplesIn(planned []Question) (samples int) {
	for _, q := range planned {
		samples = max(samples, q.Attempt+1)
	}
	return samples
}

// Key tells the question's sample from all others of its task.
func (q Question) Key() string { return results.AnswerKey(q.ID, q.Attempt) }
