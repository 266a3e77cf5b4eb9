package collect

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"infercard/collect/internal/load"
	"infercard/collect/internal/telemetry"
	"infercard/internal/card"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/summary"
)

const statusInterval = 500 * time.Millisecond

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

func titleOf(l results.Level) string {
	parts := []string{l.Profile}
	if l.Batch != nil {
		parts = append(parts, fmt.Sprint("batch ", *l.Batch))
	}
	if l.Rate != nil {
		parts = append(parts, fmt.Sprint(*l.Rate, " req/s"))
	} else {
		parts = append(parts, count(*l.Users, "user"))
	}
	if l.Repeat > 1 {
		parts = append(parts, fmt.Sprint("repeat ", l.Repeat))
	}
	return strings.Join(parts, ", ")
}

// drive runs a level while it watches the server, and abandons it if the server dies.
func (s *session) drive(ctx context.Context, title string, level load.Level) (results.Measurement, error) {
	loading, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	failures := make(chan struct{}, 1)
	level.Client, level.OnFailure = s.client, func() {
		select {
		case failures <- struct{}{}:
		default:
		}
	}
	origin := time.Now()
	recording := telemetry.Record(ctx, origin, s.telemetrySources(loading)...)
	run := load.NewRun(level, origin)
	measured, watched := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(watched)
		if s.watch(ctx, measured, failures, func() { s.showStatus(title, run.Status()) }) {
			abandon(errServerDied)
		}
	}()
	m, err := run.Measure(loading)
	close(measured)
	m.Telemetry = recording.Stop(ctx)
	<-watched
	return m, cmp.Or(err, context.Cause(loading))
}

// watch reports whether the server died before the level was over. It asks the server only after a failure.
func (s *session) watch(ctx context.Context, measured, failures <-chan struct{}, tick func()) (died bool) {
	ticker := time.NewTicker(statusInterval)
	defer ticker.Stop()
	diedOfFailure := func() bool {
		select {
		case <-failures:
			return s.dead(ctx)
		default:
			return false
		}
	}
	for {
		select {
		case <-s.exited():
			return true
		case <-measured:
			return diedOfFailure()
		case <-ticker.C:
			if tick(); diedOfFailure() {
				return true
			}
		}
	}
}

func (s *session) showStatus(title string, status load.Status) {
	text := fmt.Sprintf("%s: %s, %d done", title, status.Phase, status.Done)
	if status.Failed > 0 {
		text += fmt.Sprintf(", %d failed", status.Failed)
	}
	s.Progress.Status("%s%s", text, timeLeft(status.Left))
}

func timeLeft(left time.Duration) string {
	if left <= 0 {
		return ""
	}
	return fmt.Sprintf(", about %v left", max(time.Second, left.Round(time.Second)))
}

func (s *session) scrubError(request *results.Request) {
	if request.Error != "" {
		request.Error = s.redact.Text(request.Error)
	}
}

// brief gives a level's verdict with the figures that decided it.
func (p *profile) brief(f results.Figures) string {
	var parts []string
	for _, limit := range p.Limits() {
		column := limit.Column(f)
		parts = append(parts, column.Label+" "+card.Text(column, &f))
	}
	if f.OutputTokS != nil {
		parts = append(parts, card.Format("tok/s", *f.OutputTokS)+" tok/s")
	}
	if f.RequestS != nil && (f.OutputTokS == nil || f.ArrivalS != nil) {
		parts = append(parts, card.Format("req/s", *f.RequestS)+" req/s served")
	}
	parts = append(parts, count(*f.Requests, "request"))
	if *f.Failed+*f.FailedOutside > 0 {
		parts = append(parts, fmt.Sprintf("%d failed and %d outside the window (%s)", *f.Failed, *f.FailedOutside, f.FirstError))
	}
	verdict, _ := p.Limits().Judge(f)
	return strings.Join(append(parts, cmp.Or(verdict, "no verdict")), ", ")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
