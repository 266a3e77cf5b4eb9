package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"infercard/collect/internal/telemetry"
	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/workload"
)

const (
	probeTries = 3
	idleWait   = 30 * time.Second
)

// probe sends one request outside any level, and gives it three tries.
func (s *server) probe(ctx context.Context, endpoint string, prompt func() llm.Prompt) (result llm.Result, err error) {
	stream := llm.Stream{Client: s.client}
	for try := 1; ; try++ {
		result = stream.Do(ctx, s.dialect.Request(endpoint, prompt()))
		failure := result.Failure
		switch {
		case ctx.Err() != nil:
			return result, ctx.Err()
		case failure == nil, failure.Class == llm.NoOutput: // a first token may have no text
			return result, nil
		case try == probeTries || failure.Status/100 == 4 && failure.Status != http.StatusTooManyRequests:
			return result, failure
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func oneToken(text string) func() llm.Prompt {
	return func() llm.Prompt { return llm.Prompt{Text: text, OutputTokens: 1} }
}

// greet sends the shortest request of a kind that the pair will use.
func (s *server) greet(ctx context.Context) (llm.Result, error) {
	endpoint := llm.Chat
	if len(s.pair.Profiles) > 0 {
		endpoint = s.pair.Profiles[0].Endpoint
	}
	result, err := s.probe(ctx, endpoint, oneToken("Hello"))
	if failure := llm.FailureOf(err); failure.Status/100 == 4 && s.dialect.ExactLength != nil && strings.Contains(failure.Message, "ignore_eos") {
		s.Progress.Line("The server refuses ignore_eos, so replies may be shorter than a profile asks")
		s.dialect.ExactLength = nil
		return s.greet(ctx)
	}
	return result, err
}

func (s *server) calibrate(ctx context.Context, endpoint string) (workload.Vocabulary, error) {
	s.Progress.Status("Finding words that the server counts as one token")
	vocabulary, err := workload.Calibrate(func(prompt string) (int, error) {
		result, err := s.probe(ctx, endpoint, oneToken(prompt))
		if err == nil && result.Usage.Input <= 0 {
			err = workload.ErrNoCount
		}
		return result.Usage.Input, err
	})
	if errors.Is(err, workload.ErrNoCount) {
		s.Progress.Line("The server's token counts do not follow the prompt, so prompt lengths are in words, and not exact")
		return vocabulary, nil
	}
	return vocabulary, err
}

// A misfit is a profile that this server cannot take.
type misfit struct{ error }

// promptsFor checks that a profile fits, and finds the words for its prompts.
func (s *server) promptsFor(ctx context.Context, l plan.Profile) (workload.Prompts, error) {
	prompts := workload.Prompts{Shape: l.Shape, Seed: s.pair.Seed, Batch: l.Batches()[0], Context: cmp.Or(s.identity.MaxLen, s.pair.Server.MaxLen)}
	if needs := l.Input.Stated() + l.Output.Stated(); prompts.Context > 0 && needs > prompts.Context {
		return prompts, misfit{fmt.Errorf("it needs %d tokens and the server's context holds %d; raise max_len, or shorten the profile", needs, prompts.Context)}
	}
	if l.Replay != nil {
		return prompts, nil
	}
	if _, calibrated := s.vocabularies[l.Endpoint]; !calibrated {
		vocabulary, err := s.calibrate(ctx, l.Endpoint)
		if err != nil {
			return prompts, s.explain(err)
		}
		s.vocabularies[l.Endpoint] = vocabulary
	}
	if prompts.Vocabulary = s.vocabularies[l.Endpoint]; prompts.Vocabulary.Template > l.Input.Min && l.Input.SD == 0 {
		s.Progress.Line("%s: the server's template makes the shortest prompt %d tokens, so none is shorter", l.Name, prompts.Vocabulary.Template)
	}
	return prompts, nil
}

// tryProfile sends one request of the profile's mean lengths, and returns how long it took.
func (s *server) tryProfile(ctx context.Context, prompts workload.Prompts) (time.Duration, error) {
	profile := &prompts.Shape
	s.Progress.Status("%s: trying one request", profile.Name)
	profile.Input, profile.Output = workload.Fixed(profile.Input.Mean), workload.Fixed(profile.Output.Mean)
	var asked llm.Prompt
	var unreadable error
	index := -1
	result, err := s.probe(ctx, profile.Endpoint, func() llm.Prompt {
		index++
		asked, unreadable = prompts.Salted().At(index)
		return asked
	})
	switch got, tooLong := result.Usage.Input, llm.FailureOf(err).TooLong(); {
	case tooLong && profile.Replay != nil && unreadable == nil:
		s.Progress.Line("%s: some of its prompts do not fit the server, and will count as failures (%v)", profile.Name, err)
	case tooLong:
		return 0, misfit{fmt.Errorf("the server refuses its length (%w)", err)}
	case cmp.Or(unreadable, err) != nil:
		return 0, cmp.Or(unreadable, err)
	case prompts.Vocabulary.Template > 0 && got > 0 && got < asked.InputTokens*99/100:
		return 0, misfit{fmt.Errorf("the server cut its prompt of %d tokens to %d; give the server a longer context", asked.InputTokens, got)}
	}
	return result.End.Sub(result.Sent), nil
}

// waitIdle lets the last level's cancelled requests drain, which some servers go on working at.
func (s *server) waitIdle(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, idleWait)
	defer cancel()
	for ctx.Err() == nil {
		var gauges results.Telemetry
		if s.metrics != nil {
			gauges, _ = telemetry.Server(s.metrics, s.identity.Engine)(ctx)
		}
		if gauges.Running == nil {
			_, _ = s.greet(ctx) // only its return matters; the level will meet any failure itself
			return
		}
		if *gauges.Running+results.OrZero(gauges.Waiting) == 0 {
			return
		}
		s.Progress.Status("Waiting for the server to go idle")
		time.Sleep(50 * time.Millisecond)
	}
}
