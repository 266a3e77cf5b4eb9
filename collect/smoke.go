package collect

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/workload"
)

// smokeTokens keeps a smoke test's replies short.
const smokeTokens = 16

// smoke sends one request of each profile and task, and stores nothing.
func smoke(ctx context.Context, j job, s *server, progress Progress) error {
	var failures []error
	report := func(name string, err error) {
		switch {
		case isTooLong(err):
			progress.Line("%s would be skipped: %v", name, s.redactor.Keys(err.Error()))
		case err != nil:
			failures = append(failures, prefixed(name, err))
		default:
			progress.Line("%s: ok", name)
		}
	}
	for _, profile := range j.Pair.Profiles {
		report(profile.Name, smokeProfile(ctx, s, profile))
	}
	for _, set := range j.QuestionSets {
		model := s.model(set.Task)
		model.Sampling["max_tokens"] = smokeTokens
		report(set.Task.Name, model.Try(ctx, set))
	}
	return errors.Join(failures...)
}

func smokeProfile(ctx context.Context, s *server, profile plan.Profile) error {
	classes, err := s.classesOf(ctx, profile)
	if err != nil {
		return err
	}
	for i := range classes {
		prompts := &classes[i].prompts
		if profile.Endpoint != llm.Embeddings {
			planned := cmp.Or(prompts.Shape.Output.Mean, smokeTokens)
			prompts.Shape.Output = workload.Fixed(min(smokeTokens, planned))
		}
		prompts.Batch = slices.Max(profile.Batches())
	}
	_, err = s.timeSlowest(ctx, classes)
	return err
}
