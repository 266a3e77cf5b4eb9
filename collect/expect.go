package collect

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"infercard/collect/internal/resume"
	"infercard/internal/engine"
	"infercard/internal/plan"
	"infercard/internal/results"
)

// glance is nil unless an attached server describes itself. One that has never told its version is not asked.
func (f forecaster) glance(ctx context.Context, pair plan.Pair, stored []results.Stored) *engine.Identity {
	if pair.Server.Launched || len(stored) == 0 || !identityIn(stored[0].Run, pair).HasVersion() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, glanceTimeout)
	defer cancel()
	client := f.host.clientFor(pair, pair.URL)
	defer client.HTTP.CloseIdleConnections()
	live, err := engine.Identify(ctx, client, pair.Server)
	if err != nil || !live.HasVersion() {
		return nil
	}
	return &live
}

// expect describes the pair's server as collect would, with all that is not known taken from a stored run.
func (f forecaster) expect(
	pair plan.Pair, live *engine.Identity, run results.Run,
) (server resume.Server, assumes []string, fits bool) {
	spec := &pair.Server
	identity := identityIn(run, pair)
	switch {
	case live == nil:
		assumes = []string{"engine version"}
	case identity.Replicas > 0: // a glance at their router shows one of them at best
		identity.Version = live.Version
	default:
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
	if identity.Replicas > 0 {
		assumes = append(assumes, "replicas")
	}
	if !mayHaveReplicasOf(run, pair) {
		return server, nil, false
	}
	if spec.Launched && !isPinned(spec.Revision) && isPinned(run.Revision) {
		spec.Revision = run.Revision
		assumes = append(assumes, "weights")
	}
	gpus := gpuInfo{name: run.GPUName}
	if run.GPUName != "" {
		gpus.count = results.OrZero(run.GPUCount)
		if counted, wasEdited := run.BeforeEdits("gpu_count"); wasEdited {
			gpus.count, _ = strconv.Atoi(counted) // none is 0
		}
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
		argv := launchArgv(*spec, resume.AnyPort)
		isSameLaunch = isSameLaunch || resume.IsCommand(run, redactor.Command(argv))
		isSameLaunch = isSameLaunch || resume.IsCommand(run, earlierRedactor(described, pair).Command(argv))
	}
	return server, assumes, isSameLaunch && server.Made(run)
}

// mayHaveReplicasOf takes each page of a list for one replica, and a single name for any number.
func mayHaveReplicasOf(run results.Run, pair plan.Pair) bool {
	return len(pair.Metrics) == 1 || max(1, len(pair.Metrics)) == run.ReplicaCount()
}

// isPinned reports whether the revision is a commit or a file's digest, and no name that may move.
func isPinned(revision string) bool { return len(revision) >= 40 }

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
		Replicas:  results.OrZero(run.Replicas),
	}
	if said, wasEdited := run.BeforeEdits("precision"); wasEdited {
		identity.Precision = said
	}
	words := strings.Join(launchWords(pair.Server), "=")
	for word := range strings.SplitSeq(words, "=") {
		if engine.IsPath(word) && engine.PathDigest(word) == run.PathDigest {
			identity.Path = word
		}
	}
	return identity
}
