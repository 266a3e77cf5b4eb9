package collect

import (
	"cmp"
	"context"

	"infercard/collect/internal/load"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/summary"
)

// measureLevel measures one load once, and stores it.
func (p *profile) measureLevel(ctx context.Context, batch int, amount float64) error {
	row := results.Level{Profile: p.Name, Batch: known(batch), Repeat: 1, Protocol: p.note.Protocol, Window: p.note.Window, MethodVersion: summary.MethodVersion}
	for _, known := range p.known(batch) {
		if known.Load == amount {
			row.Repeat += known.Repeats
		}
	}
	p.prompts.Batch = batch
	prompts := p.prompts.Salted()
	row.Seed, row.Salt, row.TemplateTokens = prompts.Seed, prompts.Salt, known(prompts.Vocabulary.Template)

	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	level := load.Level{
		Spread: p.spread(batch, amount), Warmup: p.Warmup, Duration: p.Duration,
		Request: func(index int) (llm.Request, llm.Prompt) {
			prompt, err := prompts.At(index)
			if err != nil {
				abandon(err)
			}
			return p.dialect.Request(p.Endpoint, prompt), prompt
		},
	}
	if p.Arrivals == results.Closed {
		level.Users, row.Users = int(amount), new(int(amount))
	} else {
		level.Open = &load.Schedule{Rate: amount, Poisson: p.Arrivals == results.Poisson, Seed: p.pair.Seed + row.Repeat, MaxInFlight: min(p.MaxInFlight, mostStreams())}
		row.Rate, row.GoodputSLO = &amount, p.Limits().String()
	}
	if p.Start == results.Burst {
		level.Burst = max(level.Users, cmp.Or(p.Requests, load.BurstSize(level.Users))) // fewer would leave users idle
	}
	if err := checkDescriptors(level.Users); err != nil { // a ladder's top is not known before the run
		return err
	}
	p.waitIdle(ctx)
	m, err := p.drive(ctx, titleOf(row), level)
	if err != nil {
		return err
	}
	row.StartedAt, row.WindowStartUS, row.WindowEndUS = m.Level.StartedAt, m.Level.WindowStartUS, m.Level.WindowEndUS
	m.Level = row
	m.Requests = m.Requests.Edited(p.scrubError)
	m.Level.Figures = summary.Level(m)
	if err := p.store.AddLevel(m); err != nil {
		return fatal{err}
	}
	p.Progress.Line("%s: %s", titleOf(row), p.brief(m.Level.Figures))
	return p.save()
}

func (s *session) scrubError(request *results.Request) {
	if request.Error != "" {
		request.Error = s.redact.Text(request.Error)
	}
}
