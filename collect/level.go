package collect

import (
	"cmp"
	"context"
	"slices"

	"infercard/collect/internal/load"
	"infercard/collect/internal/search"
	"infercard/internal/diagnose"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/summary"
	"infercard/internal/workload"
)

// measureLevel measures one load once, and stores it.
func (p *profileRunner) measureLevel(ctx context.Context, t search.Target) error {
	classes := p.salted(t)
	row := p.levelRow(t, classes)
	// A search's heaviest load is not known before the run, so preflight cannot check these.
	if err := checkDescriptors(p.profile, results.OrZero(row.Users)); err != nil {
		return err
	}
	if err := p.profile.CheckRate(results.OrZero(row.Rate)); err != nil {
		return err
	}
	p.prime(ctx, classes)
	p.server.awaitIdle(ctx)

	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	m, err := driveLevel(ctx, p.server, p.loadModel(t, classes, abandon), t.Ending, row)
	if err != nil {
		return err
	}

	if err := p.server.checkReplicasStayed(ctx, m.Telemetry); err != nil {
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

// salted gives the classes the prompts of a new attempt. One salt and one seed decide them all.
func (p *profileRunner) salted(t search.Target) []class {
	classes := slices.Clone(p.classes)
	for i := range classes {
		prompts := classes[i].prompts.Salted()
		prompts.Batch = t.Batch
		if i > 0 {
			prompts.Salt = classes[0].prompts.Salt + i
		}
		if t.Kind == results.PeopleLoad {
			prompts.Seed += t.Repeat - 1 // so that one unlucky run of pauses is not met again
		}
		classes[i].prompts = prompts
	}
	return classes
}

// loadModel is the one place that chooses how a level's requests are sent.
func (p *profileRunner) loadModel(t search.Target, classes []class, abandon func(error)) load.Model {
	profile := p.profile
	retries := p.search().Retries(t)
	script := p.script(t, classes, retries, abandon)
	maxInFlight := min(profile.MaxInFlight, mostStreams())
	timing := load.Timing{
		RequestTime: p.search().RequestTimeAt(t.Load, p.loneRequestTime),
		Least:       load.DefaultDuration,
		Warmup:      profile.Warmup,
		Duration:    profile.Duration,
	}
	if len(classes) > 1 { // the window stretches by the median request, which may be of the quickest class
		timing.Least = max(timing.Least, 2*timing.RequestTime)
	}
	timing = timing.Doubled(retries[judge.LongerWindow])
	var model load.Model
	switch {
	case t.Kind == results.PeopleLoad:
		model = load.People{Groups: p.groups(t, classes), Timing: timing}
	case t.Kind == results.SpeedLoad:
		timed := load.Timed{Prompts: classes[0].prompts, Write: classes[0].write, Speed: t.Amount}
		timed.MaxInFlight = maxInFlight
		timed.Warmup = results.OrZero(profile.Warmup)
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

func (p *profileRunner) groups(t search.Target, classes []class) (groups []load.Group) {
	for i, users := range workload.Apportion(int(t.Amount), p.profile.Shares()) {
		c := classes[i]
		groups = append(groups, load.Group{Users: users, Class: c.Label, Prompts: c.prompts, Write: c.write})
	}
	return groups
}

// script writes each class's prompts in turn, as they are dealt. It tells abandon of one that cannot be read.
func (p *profileRunner) script(
	t search.Target, classes []class, retries map[judge.Retry]int, abandon func(error),
) load.Script {
	var randomArrivals float64
	if p.profile.Arrivals == results.Poisson {
		window := cmp.Or(t.Ending.Cap, results.OrZero(p.profile.Duration), load.DefaultDuration)
		randomArrivals = t.Amount * window.Seconds()
	}
	dealer := workload.NewDealer(p.profile.Shares(), p.seed+t.Repeat, randomArrivals)
	var firstRepeated []int
	for _, c := range classes {
		firstRepeated = append(firstRepeated, p.firstRepeated(c, retries))
	}
	return func() load.Step {
		dealt, index := dealer.Next()
		prompt, err := classes[dealt].prompts.At(index)
		if err != nil {
			abandon(err)
		}
		if index >= firstRepeated[dealt] {
			prompt = prompt.Marked()
		}
		return classes[dealt].write(prompt)
	}
}

// levelRow fills the columns that are known before the level is measured.
func (p *profileRunner) levelRow(t search.Target, classes []class) results.Level {
	prompts := classes[0].prompts
	note := p.profile.Note()
	row := results.Level{
		Profile:       p.profile.Name,
		Repeat:        t.Repeat,
		Protocol:      note.Protocol,
		Window:        note.Window,
		MethodVersion: summary.MethodVersion,
		Seed:          prompts.Seed,
		Salt:          prompts.Salt,
		Retry:         nilIfZero(t.Retry),
		Refused:       p.server.refusedOf(classes),
	}
	row.SetLoad(t.Load)
	if t.Kind == results.RateLoad {
		row.GoodputSLO = note.SLO
	}
	if !row.IsMix() {
		row.TemplateTokens = nilIfZero(prompts.Vocabulary.Template)
		row.Sent = p.server.sentBy(classes[0])
		row.ColdAfter = nilIfZero(prompts.ColdAfter())
		row.Replayed = classes[0].ReplayChanges(classes[0].dialect)
		row.LeftOut = prompts.LeftOut()
		return row
	}
	for _, c := range classes {
		own := results.Class{Name: c.Label, Sent: p.server.sentBy(c), Replayed: c.ReplayChanges(c.dialect)}
		own.ColdAfter = nilIfZero(c.prompts.ColdAfter())
		own.TemplateTokens = nilIfZero(c.prompts.Vocabulary.Template)
		row.Classes = append(row.Classes, own)
		row.TemplateTokens = nilIfZero(max(results.OrZero(row.TemplateTokens), c.prompts.Vocabulary.Template))
		row.LeftOut = row.WithLeftOut(c.prompts.LeftOut(), c.Share)
	}
	if t.Kind == results.PeopleLoad {
		for i, group := range p.groups(t, classes) {
			row.Classes[i].People = &group.Users
		}
	}
	return row
}
