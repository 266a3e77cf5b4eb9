package card

import (
	"fmt"
	"maps"
	"slices"

	"infercard/internal/drift"
	"infercard/internal/results"
)

// A Comparison sets run B against run A. Every ratio is B's figure over A's.
// theme/static/comparison.js repeats the rules in the browser.
type Comparison struct {
	A        string        `json:"a"`
	B        string        `json:"b"`
	Verdicts []Verdict     `json:"verdicts"`
	Settings []Difference  `json:"settings"`
	Warnings []string      `json:"warnings"`
	Profiles []ProfilePair `json:"profiles"`
	Scores   []ScorePair   `json:"scores"`
	// Drift is nil unless both runs have that task.
	Drift *drift.Comparison `json:"drift"`
	// Gate is nil unless one was asked for.
	Gate *Gate `json:"gate"`
}

// A Difference is a setting with two values. Unknown is nil.
type Difference struct {
	Name string `json:"name"`
	A    any    `json:"a"`
	B    any    `json:"b"`
}

// MarshalJSON writes every key.
func (c Comparison) MarshalJSON() ([]byte, error) { return results.MarshalRow(c), nil }

// Compare sets b against a.
func Compare(a, b Card) Comparison {
	c := Comparison{A: a.Run.RunID, B: b.Run.RunID, Settings: settingsThatDiffer(a.Run, b.Run)}
	c.addNotices("A", a)
	c.addNotices("B", b)
	c.pairProfiles(a.Profiles, b.Profiles)
	c.pairScores(a.Scores, b.Scores)
	c.compareDrift(a, b)
	c.sumUp()
	if c.Drift != nil {
		c.Verdicts = append(c.Verdicts, driftVerdict(*c.Drift))
	}
	if ofA, ofB := a.Needles().Answer, b.Needles().Answer; ofA != "" && ofB != "" {
		c.Verdicts = append(c.Verdicts, Verdict{Topic: "Context", Text: "A: " + ofA + " B: " + ofB})
	}
	return c
}

func (c *Comparison) addNotices(side string, of Card) {
	for _, notice := range of.Notices() {
		c.Warnings = append(c.Warnings, side+": "+notice)
	}
}

// differences lists the columns in which two rows differ.
func differences[Row any](a, b Row) (found []Difference) {
	for _, column := range results.Columns[Row]() {
		d := Difference{Name: column.Name, A: column.Value(a), B: column.Value(b)}
		if d.A != d.B {
			found = append(found, d)
		}
	}
	return found
}

// Choices lists, by name, all that is known to set a run apart from another.
func Choices(run results.Run) map[string]any {
	choices := map[string]any{}
	for name, value := range run.SettingsMap() {
		choices[name] = value
	}
	for name, value := range run.Labels {
		choices["labels."+name] = value
	}
	for _, name := range choiceNames() {
		if value := results.ColumnNamed[results.Run](name).Value(&run); value != nil {
			choices[name] = value
		}
	}
	return choices
}

func choiceNames() (names []string) {
	for _, column := range results.Columns[results.Setup]() {
		if column.Name != "settings" && column.Name != "labels" {
			names = append(names, column.Name)
		}
	}
	names = append(names, "engine_version", "kv_cache_tokens", "gpu_name", "driver", "cuda", "machine")
	return append(names, "price_per_hour", "slo", "tool")
}

// settingsThatDiffer lists the run's own columns first, and then the engine's settings and the labels by name.
func settingsThatDiffer(a, b results.Run) (found []Difference) {
	inA := Choices(a)
	inB := Choices(b)
	inEither := maps.Clone(inA)
	maps.Copy(inEither, inB)
	names := choiceNames()
	for _, name := range slices.Sorted(maps.Keys(inEither)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if inA[name] != inB[name] {
			found = append(found, Difference{Name: name, A: inA[name], B: inB[name]})
		}
	}
	return found
}

// SettingText prints a setting's value, which is nil where it is not known.
func SettingText(value any) string {
	if value == nil {
		return Dash
	}
	return fmt.Sprint(value)
}

// SettingsTable lists the settings that differ.
func (c Comparison) SettingsTable() Table {
	t := Table{Columns: headings(results.TypeString, "Setting", "A", "B")}
	for _, d := range c.Settings {
		t.Rows = append(t.Rows, rowOf(d.Name, SettingText(d.A), SettingText(d.B)))
	}
	return t
}

func headings(kind string, labels ...string) (list []results.Column) {
	for _, label := range labels {
		list = append(list, results.Column{Label: label, Type: kind})
	}
	return list
}
