package collect

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"infercard/internal/engine"
	"infercard/internal/llm"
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
	if len(s.pair.Loads) > 0 {
		endpoint = s.pair.Loads[0].Endpoint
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

// tryProfile sends one request of the profile, and returns how long it took.
func (s *server) tryProfile(ctx context.Context, prompts workload.Prompts) (time.Duration, error) {
	s.Progress.Status("%s: trying one request", prompts.Profile.Name)
	var asked llm.Prompt
	result, err := s.probe(ctx, prompts.Profile.Endpoint, func() llm.Prompt {
		prompts.Salt = workload.NewSalt()
		asked = prompts.At(0)
		return asked
	})
	switch got := result.Usage.Input; {
	case llm.FailureOf(err).TooLong():
		return 0, misfit{fmt.Errorf("the server refuses its length (%w)", err)}
	case err != nil:
		return 0, err
	case prompts.Vocabulary.Template > 0 && got > 0 && got < asked.InputTokens*99/100:
		return 0, misfit{fmt.Errorf("the server cut its prompt of %d tokens to %d; give the server a longer context", asked.InputTokens, got)}
	}
	return result.End.Sub(result.Sent), nil
}

// gauges reads the server's metrics page.
func (s *server) gauges(ctx context.Context) (engine.Gauges, error) {
	text, err := s.client.Get(ctx, "/metrics")
	if err != nil {
		return engine.Gauges{}, err
	}
	page, err := engine.ParsePage(text)
	return s.identity.Engine.Gauges(page), err
}

// waitIdle lets the last level's cancelled requests drain, which some servers go on working at.
func (s *server) waitIdle(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, idleWait)
	defer cancel()
	for ctx.Err() == nil {
		gauges, err := s.gauges(ctx)
		if err != nil || gauges.Running == nil {
			_, _ = s.greet(ctx) // only its return matters; the level will meet any failure itself
			return
		}
		if *gauges.Running == 0 && (gauges.Waiting == nil || *gauges.Waiting == 0) {
			return
		}
		s.Progress.Status("Waiting for the server to go idle")
		time.Sleep(50 * time.Millisecond)
	}
}
