package collect

import (
	"context"
	"errors"
	"fmt"
	"time"

	"infercard/internal/diagnose"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/workload"
)

const (
	probeTries = 3
	// genericProbeTokens is the lowest token limit that every hosted API takes.
	genericProbeTokens = 16
)

// A prober sends single requests outside any level.
type prober struct {
	client   *llm.Client
	dialect  llm.Dialect
	progress Progress
}

// send gives a request three tries, each with a prompt of its own.
func (p prober) send(ctx context.Context, endpoint string, prompt func() llm.Prompt) (llm.Result, error) {
	stream := llm.Stream{Client: p.client}
	var result llm.Result
	var sent llm.Fields
	attempt := func(dialect llm.Dialect) (llm.Fields, *llm.Failure) {
		asked := prompt()
		sent = dialect.LoadFields(endpoint, asked)
		result = stream.Do(ctx, dialect.Request(endpoint, asked))
		if isEmptyReply(result.Failure) {
			return sent, nil
		}
		return sent, result.Failure
	}
	for try := 1; ; try++ {
		failure := p.client.Negotiate(ctx, p.dialect, endpoint, attempt)
		switch {
		case ctx.Err() != nil:
			return result, ctx.Err()
		case failure == nil:
			return result, nil
		case try < probeTries && !failure.Lasting():
			time.Sleep(100 * time.Millisecond)
		case results.BrokeOff(failure.Class) && sent[llm.IgnoreEOS] == true && !failure.TooLong():
			return result, fmt.Errorf("%w; %s", failure, diagnose.IgnoreEOSAdvice)
		default:
			return result, failure
		}
	}
}

// isEmptyReply is no failure in a probe, since a model's first tokens may have no text.
func isEmptyReply(failure *llm.Failure) bool {
	return failure != nil && (failure.Class == llm.NoOutput || failure.LimitSpent())
}

func (p prober) sendText(ctx context.Context, endpoint, text string) (llm.Result, error) {
	return p.sendShort(ctx, endpoint, llm.Prompt{Text: text})
}

// sendShort asks for the shortest reply.
func (p prober) sendShort(ctx context.Context, endpoint string, prompt llm.Prompt) (llm.Result, error) {
	prompt.OutputTokens = 1
	if p.dialect.Generic {
		prompt.OutputTokens = genericProbeTokens
	}
	return p.send(ctx, endpoint, func() llm.Prompt { return prompt })
}

// calibrate finds words that the server counts as one token each.
func (p prober) calibrate(ctx context.Context, endpoint string) (workload.Vocabulary, error) {
	const inexact = "The server's token counts do not follow the prompt, so prompt lengths are in words, and not exact"
	p.progress.Status("Finding words that the server counts as one token")
	vocabulary, err := workload.Calibrate(func(text string) (int, error) {
		result, err := p.sendText(ctx, endpoint, text)
		if err == nil && result.Usage.Input <= 0 {
			err = workload.ErrNoCount
		}
		return result.Usage.Input, err
	})
	if errors.Is(err, workload.ErrNoCount) {
		p.progress.Line(inexact)
		return vocabulary, nil
	}
	return vocabulary, err
}

// timeOneRequest sends one request of the profile's mean lengths, and returns how long it took.
func (p prober) timeOneRequest(ctx context.Context, prompts workload.Prompts) (time.Duration, error) {
	shape := &prompts.Shape
	shape.Input = workload.Fixed(shape.Input.Mean)
	shape.Output = workload.Fixed(shape.Output.Mean)
	p.progress.Status("%s: trying one request", shape.Name)

	var asked llm.Prompt
	var unreadable error
	index := 0
	result, err := p.send(ctx, shape.Endpoint, func() llm.Prompt {
		asked, unreadable = prompts.Salted().At(index)
		if !p.dialect.SendsSalt(shape.Endpoint) { // or a level would find it in the cache
			asked = asked.Marked()
		}
		index++
		return asked
	})

	refusedLength := llm.FailureOf(err).TooLong()
	counted := result.Usage.Input
	lengthsAreExact := prompts.Vocabulary.Template > 0
	wasCut := lengthsAreExact && counted > 0 && counted < asked.InputTokens*99/100
	switch {
	case unreadable != nil:
		return 0, unreadable
	case refusedLength && shape.Replay != nil:
		const someTooLong = "some of its prompts do not fit the server, and will count as failures"
		p.progress.Line("%s: %s (%v)", shape.Name, someTooLong, err)
	case refusedLength:
		return 0, tooLongError{fmt.Errorf("the server refuses its length (%w)", err)}
	case err != nil:
		return 0, err
	case wasCut:
		const cut = "the server cut its prompt of %d tokens to %d; give the server a longer context"
		return 0, tooLongError{fmt.Errorf(cut, asked.InputTokens, counted)}
	}
	return result.End.Sub(result.Sent), nil
}
