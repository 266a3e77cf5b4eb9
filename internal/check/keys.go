package check

import (
	"maps"
	"slices"

	"infercard/internal/redact"
	"infercard/internal/results"
)

func (r *Report) checkForKeys(stored results.Stored, raw results.Raw) {
	redactor := redact.New("")
	scan(r, results.RunFile, []results.Run{stored.Run}, redactor.HoldsKey)
	scan(r, results.LevelsFile, stored.Levels, redactor.HoldsKey)
	scan(r, results.ScoresFile, stored.Scores, redactor.HoldsKey)
	scan(r, results.RequestsFile, slices.Collect(raw.Requests.All), redactor.HoldsKey)
	// A model may well write "password=…" in a reply, so only a real key's shape counts there.
	scan(r, results.SamplesFile, raw.Samples, redact.LooksLikeKey)
	for _, task := range slices.Sorted(maps.Keys(raw.Replies)) {
		scan(r, repliesFile(task), raw.Replies[task], redact.LooksLikeKey)
	}
}

// scan names the place of a key, and never the key.
func scan[Row any](r *Report, file string, rows []Row, holdsKey func(string) bool) {
	const remedy = "revoke it, and do not publish this run"
	for _, column := range results.Columns[Row]() {
		if column.Type != results.TypeString {
			continue
		}
		previous := "" // most rows repeat the one before, and need no second look
		for i := range rows {
			text, _ := column.Value(&rows[i]).(string)
			if text != previous && holdsKey(text) {
				r.problem("%s: row %d of %s holds what looks like a key; %s", file, i+1, column.Name, remedy)
				break
			}
			previous = text
		}
	}
}
