package collect

import (
	"context"
	"errors"
	"strings"
	"time"

	"infercard/collect/internal/estimate"
	"infercard/collect/internal/resume"
	"infercard/internal/engine"
	"infercard/internal/judge"
	"infercard/internal/plan"
	"infercard/internal/predict"
	"infercard/internal/results"
)

// glanceTimeout is how long a forecast waits for a server or the Hub to say what it has.
const glanceTimeout = 5 * time.Second

// A Forecast is what collect would find left of a pair.
type Forecast struct {
	Pair plan.Pair
	// Finished is never true of an attached server whose version is not known.
	Finished bool
	// FinishedFor names the engine and version for which nothing is left, or is empty.
	FinishedFor string
	// Assumes lists what that takes to be as it was, as it could not be checked.
	Assumes []string
	// Begun is true where a stored run would be continued.
	Begun bool
	Time  time.Duration
	// FittedTo names the run whose fit gave the profiles' time, or is empty where that is a guess.
	FittedTo string
	// Bill is in USD, for a pair that is paid by the token.
	Bill float64
}

// Standing says for what nothing is left, such as "finished for vLLM 0.11.0".
func (f Forecast) Standing() string {
	if !f.Finished {
		return "nothing is left for " + f.FinishedFor + ", but the server's version is not known, so collect will check"
	}
	if len(f.Assumes) == 0 {
		return "finished for " + f.FinishedFor
	}
	return "finished for " + f.FinishedFor + ", assuming the same " + strings.Join(f.Assumes, " and ")
}

// Foresee asks collect's own preflight and resume about the pairs that have work, and returns what it would refuse.
// It starts, downloads and writes nothing. An attached server is asked only to describe itself.
func Foresee(ctx context.Context, pairs []plan.Pair, options Options) (forecasts []Forecast, mistakes []error) {
	here := openHost(options)
	defer here.close()
	checks := newPreflight(options, here)
	checks.offline = true
	checks.hub.Offline = true
	for _, j := range checks.check(ctx, pairs) {
		forecasts = append(forecasts, forecaster{host: here, options: options}.forecast(ctx, j))
	}
	return forecasts, checks.mistakes
}

type silence struct{}

func (silence) Line(string, ...any)   {}
func (silence) Status(string, ...any) {}

// A forecaster stands in for the server that collect would start or attach to.
type forecaster struct {
	host    *host
	options Options
}

func (f forecaster) forecast(ctx context.Context, j job) Forecast {
	found := f.lookUp(ctx, j)
	forecast := Forecast{
		Pair:  j.Pair,
		Begun: found.dir != "",
		Bill:  estimate.Bill(found.left),
	}
	var model *predict.Model
	var runID string
	if len(found.left.Profiles) > 0 {
		model, runID = f.fit(ctx, j.Pair)
	}
	var isFitted bool
	forecast.Time, isFitted = estimate.Time(found.left, model)
	if isFitted {
		forecast.FittedTo = runID
	}
	isDone := found.left.IsNothing()
	for _, tuning := range j.tunings {
		if !f.isTuned(ctx, tuning, found.server.EngineVersion) {
			isDone = false
			forecast.Time += estimate.Tuning(tuning.Tuning)
		}
	}
	if !isDone {
		return forecast
	}
	forecast.Finished = j.Pair.Server.Launched || found.isVersionKnown
	forecast.FinishedFor = strings.TrimSpace(engine.Label(found.server.Engine) + " " + found.server.EngineVersion)
	forecast.Assumes = found.assumes
	for _, task := range found.left.Unread {
		forecast.Assumes = append(forecast.Assumes, "questions in "+task)
	}
	return forecast
}

// fit is of the setup's newest run that has one, even under --fresh. It is nil where none has.
func (f forecaster) fit(ctx context.Context, pair plan.Pair) (model *predict.Model, runID string) {
	stored := resume.Runs(f.options.Results, pair, silence{}.Line)
	live := f.glance(ctx, pair, stored)
	for _, run := range stored {
		server, _, fits := f.expect(pair, live, run.Run)
		if !fits || !server.Made(run.Run) {
			continue
		}
		snapshot, _ := results.Peek(run.Dir) // what cannot be read has no levels to fit
		if model, err := predict.Fit(judge.New(snapshot.Stored, judge.Terms{})); err == nil {
			return model, run.Run.RunID
		}
	}
	return nil, ""
}

// isTuned follows the tuner through the stored trials.
func (f forecaster) isTuned(ctx context.Context, tuning tuningJobs, version string) bool {
	isDone := true
	t := tuner{tuningJobs: tuning, host: f.host, options: f.options, version: version}
	t.options.Progress = silence{}
	t.measure = func(ctx context.Context, j job, _ *host, options Options) (string, error) {
		dir := t.finishedRun(ctx, j, options)
		if dir == "" {
			isDone = false
			return "", errors.New("not measured yet")
		}
		return dir, nil
	}
	t.run(ctx)
	return isDone
}

// A finding is what is left of one job on the server that it is expected to meet.
type finding struct {
	left resume.Left
	// dir is of the run that would be continued.
	dir            string
	server         results.Run
	isVersionKnown bool
	assumes        []string
}

// lookUp takes the server to be that of the newest run which fits the plan, and what the server itself says.
func (f forecaster) lookUp(ctx context.Context, j job) finding {
	options := f.options
	options.Progress = silence{} // collect tells of a damaged run when it comes to it
	stored := storedRuns(j, options)
	live := f.glance(ctx, j.Pair, stored)
	for _, run := range stored {
		server, assumes, fits := f.expect(j.Pair, live, run.Run)
		if !fits {
			continue
		}
		history, _ := j.History(stored, server, options.Progress.Line) // what cannot be read is left to do
		return finding{
			left:           j.Left(history),
			dir:            results.OrZero(history.Continued).Dir,
			server:         server.Run,
			isVersionKnown: live != nil,
			assumes:        assumes,
		}
	}
	return finding{left: j.Left(resume.History{})}
}
