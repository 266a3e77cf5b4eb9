package collect

import (
	"cmp"
	"context"
	"net/http"

	"infercard/collect/internal/load"
	"infercard/collect/internal/search"
	"infercard/internal/diagnose"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/summary"
	"infercard/internal/workload"
)

// defaultConversationHeader is the one that MLPerf's and vLLM's clients send.
const defaultConversationHeader = "X-Session-ID"

// measureLevel measures one load once, and stores it.
func (p *profileRunner) measureLevel(ctx context.Context, t search.Target) error {
	p.prompts.Batch = t.Batch
	prompts := p.prompts.Salted()
	if t.Kind == results.PeopleLoad {
		prompts.Seed += t.Repeat - 1 // so that one unlucky run of pauses is not met again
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
	model, rule := p.loadModel(t, prompts, abandon)
	m, err := driveLevel(ctx, p.server, model, rule, row)
	if err != nil {
		return err
	}

	m.Requests = m.Requests.Edited(p.redactError)
	m.Level.Figures = summary.Level(m)
	if err := p.run.store.AddLevel(m); err != nil {
		return fatalError{err}
	}
	p.progress.Line("%s: %s", titleOf(row), levelSummary(m.Level, p.profile.Limits()))
	if diagnose.MayFailByIgnoreEOS(m.Level) {
		p.progress.Line("%s: %s", row.Profile, diagnose.IgnoreEOSAdvice)
	}
	return p.run.save()
}

// loadModel is the one place that chooses how a level's requests are sent, and what an early end may count on.
func (p *profileRunner) loadModel(
	t search.Target, prompts workload.Prompts, abandon func(error),
) (load.Model, load.EarlyEnd) {
	profile := p.profile
	script := p.script(prompts, abandon)
	maxInFlight := min(profile.MaxInFlight, mostStreams())
	timing := load.Timing{
		RequestTime: cmp.Or(search.RequestTimeAt(t.Amount, p.search().Measured(t.Batch)), p.loneRequestTime),
		Least:       load.DefaultDuration,
		Warmup:      profile.Warmup,
		Duration:    profile.Duration,
	}
	rule := load.EarlyEnd{
		Limits:          profile.Limits(),
		TPOTForGaps:     p.search().GapsMayMislead(t.Batch),
		MayShorten:      !t.FullWindow,
		ShortensAnyPass: p.trial != nil && p.trial.Screens,
		Cycle:           timing.RequestTime,
	}
	var model load.Model
	switch {
	case t.Kind == results.PeopleLoad:
		model = load.People{Users: int(t.Amount), Prompts: prompts, Write: p.write, Timing: timing}
		rule.Cycle += profile.MeanPause()
	case t.Kind == results.SpeedLoad:
		warmup := results.OrZero(profile.Warmup)
		model = load.Timed{Prompts: prompts, Write: p.write, Speed: t.Amount, MaxInFlight: maxInFlight, Warmup: warmup}
		rule.TraceRequests = prompts.TimedRequests()
	case t.Kind == results.RateLoad:
		schedule := load.Schedule{Rate: t.Amount, Poisson: profile.Arrivals == results.Poisson, Seed: p.seed + t.Repeat}
		model = load.Open{Schedule: schedule, MaxInFlight: maxInFlight, Script: script, Timing: timing}
		rule.Rate = t.Amount
	case profile.Start == results.Burst:
		model = load.Burst{Users: int(t.Amount), Requests: profile.Requests, Script: script}
	default:
		model = load.Closed{Users: int(t.Amount), Script: script, Timing: timing}
	}
	if t.Whole {
		return model, load.EarlyEnd{}
	}
	return model, rule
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
func (p *profileRunner) levelRow(t search.Target, prompts workload.Prompts) results.Level {
	note := p.profile.Note()
	row := results.Level{
		Profile:        p.profile.Name,
		Repeat:         t.Repeat,
		Protocol:       note.Protocol,
		Window:         note.Window,
		MethodVersion:  summary.MethodVersion,
		Seed:           prompts.Seed,
		Salt:           prompts.Salt,
		TemplateTokens: nilIfZero(prompts.Vocabulary.Template),
		LeftOut:        prompts.LeftOut(),
	}
	row.SetLoad(t.Load)
	if t.Kind == results.RateLoad {
		row.GoodputSLO = note.SLO
	}
	return row
}

func (p *profileRunner) redactError(request *results.Request) {
	if request.Error != "" {
		request.Error = p.run.redactor.Text(request.Error)
	}
}
