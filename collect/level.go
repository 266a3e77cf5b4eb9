package collect

import (
	"context"
	"math"
	"net/http"
	"slices"

	"infercard/collect/internal/load"
	"infercard/collect/internal/search"
	"infercard/internal/diagnose"
	"infercard/internal/judge"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/summary"
	"infercard/internal/workload"
)

// conversationHeaders are those by which routers keep a conversation on one replica: most, and SGLang's two.
var conversationHeaders = []string{"X-Session-ID", "X-SMG-Routing-Key", "X-SGL-Routing-Key"}

// measureLevel measures one load once, and stores it.
func (p *profileRunner) measureLevel(ctx context.Context, t search.Target) error {
	p.prompts.Batch = t.Batch
	prompts := p.prompts.Salted()
	if t.Kind == results.PeopleLoad {
		prompts.Seed += t.Repeat - 1 // so that one unlucky run of pauses is not met again
	}
	row := p.levelRow(t, prompts)
	p.server.noteSent(&row, prompts)
	// A search's heaviest load is not known before the run, so preflight cannot check these.
	if err := checkDescriptors(p.profile, results.OrZero(row.Users)); err != nil {
		return err
	}
	if err := p.profile.CheckRate(results.OrZero(row.Rate)); err != nil {
		return err
	}
	p.server.awaitIdle(ctx)

	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	m, err := driveLevel(ctx, p.server, p.loadModel(t, prompts, abandon), t.Ending, row)
	if err != nil {
		return err
	}

	m.Level.Figures = summary.Level(m)
	p.search().KeepIfFailed(&m.Level)
	if err := p.run.store.AddLevel(m); err != nil {
		return fatalError{err}
	}
	p.progress.Line("%s: %s", titleOf(row), levelSummary(m.Level, p.profile.Limits()))
	if diagnose.MayFailByIgnoreEOS(m.Level) {
		p.progress.Line("%s: %s", row.Profile, diagnose.IgnoreEOSAdvice)
	}
	return p.run.save()
}

// loadModel is the one place that chooses how a level's requests are sent.
func (p *profileRunner) loadModel(t search.Target, prompts workload.Prompts, abandon func(error)) load.Model {
	profile := p.profile
	retries := p.search().Retries(t)
	script := p.script(prompts, p.firstRepeated(retries), abandon)
	maxInFlight := min(profile.MaxInFlight, mostStreams())
	timing := load.Timing{
		RequestTime: p.search().RequestTimeAt(t.Load, p.loneRequestTime),
		Least:       load.DefaultDuration,
		Warmup:      profile.Warmup,
		Duration:    profile.Duration,
	}.Doubled(retries[judge.LongerWindow])
	var model load.Model
	switch {
	case t.Kind == results.PeopleLoad:
		model = load.People{Users: int(t.Amount), Prompts: prompts, Write: p.write, Timing: timing}
	case t.Kind == results.SpeedLoad:
		warmup := results.OrZero(profile.Warmup)
		timed := load.Timed{Prompts: prompts, Write: p.write, Speed: t.Amount, MaxInFlight: maxInFlight, Warmup: warmup}
		if t.Ending.Limits != nil {
			timed.Usual = p.search().WindowAt(t.Amount)
		}
		model = timed
	case t.Kind == results.RateLoad:
		schedule := load.Schedule{Rate: t.Amount, Poisson: profile.Arrivals == results.Poisson, Seed: p.seed + t.Repeat}
		schedule.Block = t.Ending.Cap
		model = load.Open{Schedule: schedule, MaxInFlight: maxInFlight, Script: script, Timing: timing}
	case profile.Start == results.Burst:
		model = load.Burst{Users: int(t.Amount), Requests: profile.Requests, Script: script}
	default:
		model = load.Closed{Users: int(t.Amount), Script: script, Timing: timing}
	}
	return model
}

// script writes a request for each prompt. It tells abandon of one that cannot be read.
func (p *profileRunner) script(prompts workload.Prompts, firstRepeated int, abandon func(error)) load.Script {
	return func(index int) load.Step {
		prompt, err := prompts.At(index)
		if err != nil {
			abandon(err)
		}
		if index >= firstRepeated && prompt.CacheSalt != "" {
			prompt = prompt.Marked()
		}
		return p.write(prompt)
	}
}

// firstRepeated is the index from which a replay's prompts may be in the server's cache, and so get a mark.
func (p *profileRunner) firstRepeated(retries map[judge.Retry]int) int {
	isOfProfile := func(l results.Level) bool { return l.PromptSource == p.profile.Note().Protocol.PromptSource }
	switch {
	case retries[judge.FreshPrompts] > 0:
		return 0
	case p.profile.Replay == nil || p.server.dialect.Uncached != nil: // a salt keeps them apart
		return math.MaxInt
	case slices.ContainsFunc(p.run.store.Levels, isOfProfile):
		return 0
	}
	return p.profile.Replay.Len()
}

func (p *profileRunner) write(prompt llm.Prompt) load.Step {
	request := p.server.dialect.Request(p.profile.Endpoint, prompt)
	if prompt.Conversation != "" {
		request.Header = http.Header{}
		names := conversationHeaders
		if own := p.server.pair.ConversationHeader; own != "" {
			names = []string{own}
		}
		for _, name := range names {
			request.Header.Set(name, prompt.Conversation)
		}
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
		Retry:          nilIfZero(t.Retry),
		LeftOut:        prompts.LeftOut(),
	}
	row.SetLoad(t.Load)
	if t.Kind == results.RateLoad {
		row.GoodputSLO = note.SLO
	}
	return row
}
