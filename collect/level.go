package collect

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"infercard/collect/internal/load"
	"infercard/internal/card"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/summary"
	"infercard/internal/workload"
)

// defaultConversationHeader is the one that MLPerf's and vLLM's clients send.
const defaultConversationHeader = "X-Session-ID"

// measureLevel measures one load once, and stores it.
func (p *profileRunner) measureLevel(ctx context.Context, t target) error {
	p.prompts.Batch = t.batch
	prompts := p.prompts.Salted()
	if p.profile.IsPaused() {
		prompts.Seed += t.repeat - 1 // so that one unlucky run of pauses is not met again
	}
	row := p.levelRow(t, prompts)
	p.server.noteSent(&row, prompts)
	// A ladder's top is not known before the run, so preflight cannot check these.
	if err := checkDescriptors(p.profile, results.OrZero(row.Users)); err != nil {
		return err
	}
	if err := p.profile.CheckRate(results.OrZero(row.Rate)); err != nil {
		return err
	}
	p.server.awaitIdle(ctx)

	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	model := p.loadModel(t, prompts, abandon)
	m, err := driveLevel(ctx, p.server, model, p.earlyEnd(t, prompts), row)
	if err != nil {
		return err
	}

	m.Requests = m.Requests.Edited(p.redactError)
	m.Level.Figures = summary.Level(m)
	if err := p.run.store.AddLevel(m); err != nil {
		return fatalError{err}
	}
	p.progress.Line("%s: %s", titleOf(row), levelSummary(m.Level, p.profile.Limits()))
	if card.MayFailByIgnoreEOS(m.Level) {
		p.progress.Line("%s: %s", row.Profile, card.IgnoreEOSAdvice)
	}
	return p.run.save()
}

// loadModel is the one place that chooses how a level's requests are sent.
func (p *profileRunner) loadModel(t target, prompts workload.Prompts, abandon func(error)) load.Model {
	profile := p.profile
	script := p.script(prompts, abandon)
	maxInFlight := min(profile.MaxInFlight, mostStreams())
	timing := load.Timing{
		RequestTime: p.requestTime(t),
		Least:       load.DefaultDuration,
		Warmup:      profile.Warmup,
		Duration:    profile.Duration,
	}
	switch {
	case profile.IsPaused():
		return load.People{Users: int(t.amount), Prompts: prompts, Write: p.write, Timing: timing}
	case profile.IsTimed():
		warmup := results.OrZero(profile.Warmup)
		return load.Timed{Prompts: prompts, Write: p.write, Speed: t.amount, MaxInFlight: maxInFlight, Warmup: warmup}
	case profile.IsOpen():
		schedule := load.Schedule{Rate: t.amount, Poisson: profile.Arrivals == results.Poisson, Seed: p.seed + t.repeat}
		return load.Open{Schedule: schedule, MaxInFlight: maxInFlight, Script: script, Timing: timing}
	case profile.Start == results.Burst:
		return load.Burst{Users: int(t.amount), Requests: profile.Requests, Script: script}
	default:
		return load.Closed{Users: int(t.amount), Script: script, Timing: timing}
	}
}

func (p *profileRunner) requestTime(t target) time.Duration {
	return cmp.Or(load.RequestTimeAt(t.amount, p.search().measured(t.batch)), p.loneRequestTime)
}

func (p *profileRunner) earlyEnd(t target, prompts workload.Prompts) load.EarlyEnd {
	if t.whole {
		return load.EarlyEnd{}
	}
	search := p.search()
	rule := load.EarlyEnd{
		Limits:          p.profile.Limits(),
		TPOTForGaps:     len(search.covered(t.batch)) == 0 || search.gapsMislead(t.batch),
		MayShorten:      !t.fullWindow,
		ShortensAnyPass: p.trial != nil && p.trial.Screens,
		Cycle:           p.requestTime(t),
	}
	if p.profile.IsPaused() {
		rule.Cycle += p.profile.MeanPause()
	}
	if p.profile.IsTimed() {
		rule.TraceRequests = prompts.TimedRequests()
	} else if p.profile.IsOpen() {
		rule.Rate = t.amount
	}
	return rule
}

// script writes a request for each prompt. It tells abandon of one that cannot be read.
func (p *profileRunner) script(prompts workload.Prompts, abandon func(error)) load.Script {
	return func(index int) load.Step {
		prompt, err := prompts.At(index)
		if err != nil {
			abandon(err)
		}
		return p.write(prompt)
	}
}

func (p *profileRunner) write(prompt llm.Prompt) load.Step {
	request := p.server.dialect.Request(p.profile.Endpoint, prompt)
	if prompt.Conversation != "" {
		request.Header = http.Header{}
		request.Header.Set(cmp.Or(p.server.pair.ConversationHeader, defaultConversationHeader), prompt.Conversation)
	}
	return load.Step{Request: request, Prompt: prompt}
}

// levelRow fills the columns that are known before the level is measured.
func (p *profileRunner) levelRow(t target, prompts workload.Prompts) results.Level {
	note := p.profile.Note()
	row := results.Level{
		Profile:        p.profile.Name,
		Batch:          nilIfZero(t.batch),
		Repeat:         t.repeat,
		Protocol:       note.Protocol,
		Window:         note.Window,
		MethodVersion:  summary.MethodVersion,
		Seed:           prompts.Seed,
		Salt:           prompts.Salt,
		TemplateTokens: nilIfZero(prompts.Vocabulary.Template),
		LeftOut:        prompts.LeftOut(),
	}
	switch {
	case row.IsTimed():
		row.Speed = &t.amount
	case row.IsOpen():
		row.Rate = &t.amount
		row.GoodputSLO = note.SLO
	default:
		row.Users = new(int(t.amount))
	}
	return row
}

func (p *profileRunner) redactError(request *results.Request) {
	if request.Error != "" {
		request.Error = p.run.redactor.Text(request.Error)
	}
}
