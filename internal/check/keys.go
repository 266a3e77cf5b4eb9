package check

import (
	"maps"
	"slices"

	"infercard/internal/redact"
	"infercard/internal/results"
)

const keyRemedy = "revoke it, and do not publish this run"

func (r *Report) checkForKeys(stored results.Stored, raw results.Raw, redactor redact.Redactor) {
	run := stored.Run
	for name, value := range run.Labels {
		if redactor.LabelHoldsKey(name, value) {
			r.problem("%s: labels holds what looks like a key; %s", results.RunFile, keyRemedy)
		}
	}
	run.Labels = nil
	for name, value := range run.SettingsMap() {
		if redactor.CommandHoldsKey(name + "=" + value) {
			r.problem("%s: the setting %s holds what looks like a key; %s", results.RunFile, name, keyRemedy)
		}
	}
	if redactor.CommandHoldsKey(run.LaunchCommand) {
		r.problem("%s: row 1 of launch_command holds what looks like a key; %s", results.RunFile, keyRemedy)
		run.LaunchCommand = ""
	}
	scan(r, results.RunFile, []results.Run{run}, redactor.HoldsKey)
	scan(r, results.LevelsFile, stored.Levels, redactor.HoldsKey)
	scan(r, results.ScoresFile, stored.Scores, redactor.HoldsKey)
	scan(r, results.RequestsFile, slices.Collect(raw.Requests.All), redactor.HoldsKey)
	// A model may well write "password=…" in a reply, so only a real key counts there.
	scan(r, results.SamplesFile, raw.Samples, redactor.HoldsRealKey)
	for _, task := range slices.Sorted(maps.Keys(raw.Replies)) {
		scan(r, repliesFile(task), raw.Replies[task], redactor.HoldsRealKey)
	}
}

// scan names the place of a key, and never the key.
func scan[Row any](r *Report, file string, rows []Row, holdsKey func(string) bool) {
	for _, column := range results.Columns[Row]() {
		if column.Type != results.TypeString {
			continue
		}
		previous := "" // most rows repeat the one before, and need no second look
		for i := range rows {
			text, _ := column.Value(&rows[i]).(string)
			if text != previous && holdsKey(text) {
				r.problem("%s: row %d of %s holds what looks like a key; %s", file, i+1, column.Name, keyRemedy)
				break
			}
			previous = text
		}
	}
}
