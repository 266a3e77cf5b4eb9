package collect

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"infercard/collect/internal/estimate"
	"infercard/collect/internal/resume"
	"infercard/internal/engine"
	"infercard/internal/plan"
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
		Time:  estimate.Time(found.left),
		Bill:  estimate.Bill(found.left),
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

// glance is nil unless an attached server describes itself. One that has never told its version is not asked.
func (f forecaster) glance(ctx context.Context, pair plan.Pair, stored []results.Stored) *engine.Identity {
	if pair.Server.Launched || len(stored) == 0 || !hasVersion(identityIn(stored[0].Run, pair)) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, glanceTimeout)
	defer cancel()
	client := f.host.clientFor(pair, pair.URL)
	defer client.HTTP.CloseIdleConnections()
	live, err := engine.Identify(ctx, client, pair.Server)
	if err != nil || !hasVersion(live) {
		return nil
	}
	return &live
}

// hasVersion is true of the simulator too, which tells all that it does.
func hasVersion(server engine.Identity) bool { return server.Version != "" || server.Engine.Simulated }

// expect describes the pair's server as collect would, with all that is not known taken from a stored run.
func (f forecaster) expect(
	pair plan.Pair, live *engine.Identity, run results.Run,
) (server resume.Server, assumes []string, fits bool) {
	spec := &pair.Server
	identity := identityIn(run, pair)
	if live == nil {
		assumes = []string{"engine version"}
	} else {
		if live.TP == 0 && identity.TP > 0 { // vLLM tells them only in a reply
			assumes = []string{"parallel widths"}
		}
		live := *live
		live.TP = cmp.Or(live.TP, identity.TP)
		live.PP = cmp.Or(live.PP, identity.PP)
		live.DP = cmp.Or(live.DP, identity.DP)
		live.EP = cmp.Or(live.EP, identity.EP)
		identity = live
	}
	if spec.Launched && !isPinned(*spec) && isPinned(engine.Spec{Revision: run.Revision}) {
		spec.Revision = run.Revision
		assumes = append(assumes, "weights")
	}
	gpus := gpuInfo{name: run.GPUName}
	if run.GPUName != "" {
		gpus.count = results.OrZero(run.GPUCount)
	}
	redactor := f.host.redactorFor(pair).WithPaths(privatePaths(*spec, identity.Path)...)
	described := describeServer(pair, identity, gpus, redactor)
	if live == nil && identity.Path == "" && (!spec.Launched || described.PathDigest == "") {
		described.PathDigest = run.PathDigest
	}
	server = asServer(described, pair)
	if !spec.Launched {
		return server, assumes, server.Made(run)
	}
	// The command shows what the setup would not: a setting that the plan has dropped, or the engine has rounded.
	isSameLaunch := resume.IsCommand(run, server.WholeCommand)
	for _, spec.Checkpoint = range []bool{spec.Checkpoint, true} { // only the Hub may know that
		isSameLaunch = isSameLaunch || resume.IsCommand(run, redactor.Command(launchArgv(*spec, resume.AnyPort)))
	}
	return server, assumes, isSameLaunch && server.Made(run)
}

// isPinned reports whether the revision is a commit or a file's digest, and no name that may move.
func isPinned(spec engine.Spec) bool { return len(spec.Revision) >= 40 }

// identityIn is what a run's server said of itself. Its path is known only where the pair's command holds it.
func identityIn(run results.Run, pair plan.Pair) engine.Identity {
	named, err := engine.Named(run.Engine)
	if err != nil {
		named = &engine.Engine{}
	}
	identity := engine.Identity{
		Engine:    named,
		Version:   run.EngineVersion,
		Model:     run.Model,
		Revision:  run.Revision,
		Precision: run.Precision,
		Settings:  run.SettingsMap(),
		MaxLen:    results.OrZero(run.MaxLen),
		Slots:     results.OrZero(run.Slots),
		TP:        results.OrZero(run.TP),
		PP:        results.OrZero(run.PP),
		DP:        results.OrZero(run.DP),
		EP:        results.OrZero(run.EP),
	}
	words := strings.Join(launchWords(pair.Server), "=")
	for word := range strings.SplitSeq(words, "=") {
		if engine.IsPath(word) && engine.PathDigest(word) == run.PathDigest {
			identity.Path = word
		}
	}
	return identity
}
