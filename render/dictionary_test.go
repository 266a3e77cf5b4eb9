package render

import (
	"slices"
	"strings"
	"testing"

	"infercard/internal/results"
)

// JoinedTables are the pairs that the manual says join with no column named.
var JoinedTables = [][2]string{
	{"leaderboard", "runs"}, {"accuracy", "runs"}, {"capacity", "runs"}, {"levels", "runs"}, {"scores", "runs"},
	{"leaderboard", "capacity"}, {"leaderboard", "levels"}, {"capacity", "levels"}, {"accuracy", "scores"},
}

func TestANameHasOneMeaning(t *testing.T) {
	// Each of these is a key, or follows from one, and is not null in rows that belong together.
	shared := strings.Fields(`run_id setup_id board_id is_current source run_status unverified profile slo_limits task`)
	columns := map[string][]results.Column{}
	first := map[string]results.Column{}
	for _, table := range dataDictionary() {
		if !table.Consolidated {
			continue
		}
		columns[table.Name] = table.Columns()
		seen := map[string]bool{}
		for _, c := range table.Columns() {
			other, isTaken := first[c.Name]
			if seen[c.Name] || isTaken && (other.Type != c.Type || other.Unit != c.Unit) {
				t.Errorf("%s.%s is there twice, or has another type or unit elsewhere", table.Name, c.Name)
			}
			seen[c.Name] = true
			first[c.Name] = c
			isDate := strings.HasSuffix(c.Name, "_at") || strings.HasSuffix(c.Name, "_date")
			if isDate != (c.Type == results.TypeTime) || c.Doc == "" {
				t.Errorf("%s.%s is a %s that means %q", table.Name, c.Name, c.Type, c.Doc)
			}
		}
		if !seen["run_id"] || !seen["setup_id"] || seen["is_current"] == seen["run_is_current"] {
			t.Errorf("%s lacks an id, or does not say which rows are current", table.Name)
		}
	}
	for _, pair := range JoinedTables {
		for _, c := range columns[pair[0]] {
			isNamesake := func(other results.Column) bool { return other.Name == c.Name }
			if slices.ContainsFunc(columns[pair[1]], isNamesake) && !slices.Contains(shared, c.Name) {
				t.Errorf("%s and %s both have %s, so they would join on it; rename one", pair[0], pair[1], c.Name)
			}
		}
	}
}

func TestALicenceTakesAFormThatTheHubAccepts(t *testing.T) {
	const address = "https://example.com/Terms?v=2"
	for license, want := range map[string]hubLicense{
		"":                     {},
		"CC-BY-4.0":            {ID: "cc-by-4.0"},
		"CC BY 4.0":            {ID: "cc-by-4.0"},
		"CC BY 4.0, no resale": {ID: "other", Name: "cc-by-4-0-no-resale"},
		address:                {ID: "other", Name: "example-com-terms", Link: address},
		"javascript:alert(1)":  {ID: "other", Name: "javascript-alert-1"},
	} {
		if got := hubLicenseOf(license); got != want {
			t.Errorf("%q: got %+v, want %+v", license, got, want)
		}
	}
}
