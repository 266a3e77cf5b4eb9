package collect

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"infercard/evals"
	"infercard/internal/llm"
	"infercard/internal/workload"
)

// smokeTokens keeps a smoke test's replies short.
const smokeTokens = 16

// smoke sends one request of each profile and task, and stores nothing.
func (s *server) smoke(ctx context.Context) error {
	var failures []error
	report := func(name string, err error) {
		if errors.As(err, new(misfit)) {
			s.Progress.Line("%s would be skipped: %v", name, s.redact.Keys(err.Error()))
		} else if failures = append(failures, prefixed(name, err)); err == nil {
			s.Progress.Line("%s: ok", name)
		}
	}
	for _, load := range s.pair.Profiles {
		prompts, err := s.promptsFor(ctx, load)
		if err == nil {
			if load.Endpoint != llm.Embeddings {
				prompts.Shape.Output = workload.Fixed(min(smokeTokens, cmp.Or(load.Output.Mean, smokeTokens)))
			}
			prompts.Batch = slices.Max(load.Batches())
			_, err = s.tryProfile(ctx, prompts)
		}
		report(load.Name, err)
	}
	for _, task := range s.pair.Tasks {
		candidate := evals.Model{Client: s.client, Dialect: s.dialect, Sampling: maps.Clone(s.pair.Sampling), Thinking: s.pair.Server.Thinking}
		candidate.Sampling["max_tokens"] = smokeTokens
		report(task.Name, candidate.Try(ctx, s.exams[examKey{task, s.pair.Datasets}]))
	}
	return errors.Join(failures...)
}
