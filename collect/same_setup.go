package collect

import (
	"maps"
	"strings"

	"infercard/internal/engine"
	"infercard/internal/plan"
	"infercard/internal/redact"
	"infercard/internal/results"
)

// continues reports whether a pair's stored run is of the server that is described now.
func continues(described, stored results.Run, pair plan.Pair, progress Progress) bool {
	if sameServer(described, stored) {
		return true
	}
	if predatesDigests(stored) && wasSameLaunch(stored, described, pair) {
		described.Settings = stored.Settings
		described.PathDigest = ""
		described.Unpublished = ""
		return sameServer(described, stored)
	}
	// A spot machine's successor has another salt, and must not lose the work.
	bothWithhold := described.Unpublished != "" && stored.Unpublished != ""
	if !bothWithhold || haveSameSalt(described.Unpublished, stored.Unpublished) {
		return false
	}
	described.Unpublished = stored.Unpublished
	if !sameServer(described, stored) {
		return false
	}
	const cannotTell = "%s began on another machine, so its unpublished variables cannot be compared with the plan's." +
		" If they have changed, stop and use --fresh"
	progress.Line(cannotTell, stored.RunID)
	return true
}

// digestIn reports, with no server, whether the run has worked on this very plan, and under which digest.
func digestIn(run results.Run, pair plan.Pair) (digest string, hasRun bool) {
	hasLabels := len(pair.Labels)+len(run.Labels) > 0
	if predatesDigests(run) && !hasLabels && run.HasRun(planDigest(pair)) {
		return planDigest(pair), true
	}
	// The plan's digest holds only the last part of a file's path.
	planned := engine.PathDigest(plannedPaths(pair)...)
	canCompare := pair.Server.Launched && planned != "" && run.PathDigest != ""
	if canCompare && planned != run.PathDigest {
		return "", false
	}
	digest = publicPlanDigest(pair)
	return digest, run.HasRun(digest)
}

// predatesDigests is true of every run of a release that published paths and variables in place of their digests.
func predatesDigests(run results.Run) bool { return run.PathDigest == "" && run.Unpublished == "" }

// wasSameLaunch reports whether what such a run published proves its paths and settings to be today's.
func wasSameLaunch(stored, described results.Run, pair plan.Pair) bool {
	spec := pair.Server
	if !spec.Launched {
		// It is not known which path the server had, unless the plan named it.
		named := engine.PathDigest(spec.Repo, spec.ServedName)
		samePath := described.PathDigest == named && stored.PlanDigest == planDigest(pair)
		return samePath && described.Settings == stored.Settings
	}
	redactor := redact.New("")
	weights := spec.File
	if weights == "" && described.PathDigest != "" {
		weights = spec.Repo
	}
	if weights != "" && !holdsWord(stored.LaunchCommand, redactor.Words([]string{weights})) {
		return false
	}
	return maps.Equal(withoutCredentials(stored.SettingsMap()), openSettings(described, spec, redactor))
}

func holdsWord(command, word string) bool {
	command = strings.ReplaceAll(command, "=", " ")
	word = strings.ReplaceAll(word, "=", " ")
	return strings.Contains(" "+command+" ", " "+word+" ")
}

// openSettings are a run's settings with every variable's value, and with whole paths.
func openSettings(described results.Run, spec engine.Spec, redactor redact.Redactor) map[string]string {
	settings := described.SettingsMap()
	maps.Copy(settings, launchSettings(spec, redactor))
	maps.Copy(settings, publicSettings(spec.Env, redactor))
	if len(spec.Command) > 0 {
		settings["command"] = redactor.Words(redact.WithoutCredentials(spec.Command))
	}
	return withoutCredentials(settings)
}

func withoutCredentials(settings map[string]string) map[string]string {
	maps.DeleteFunc(settings, func(name, _ string) bool { return redact.IsCredential(name) })
	return settings
}
