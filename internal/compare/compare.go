// Package compare sets runs against one another, and gates a release. It is pure.
//
// theme/static/comparison.js, verdict.js and paired.js repeat its rules on the same input, under a reader's terms.
package compare

import (
	"slices"
	"strings"

	"infercard/internal/drift"
	"infercard/internal/figure"
	"infercard/internal/results"
)

// A Comparison sets run B against run A. Every ratio is B's figure over A's.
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

// Runs sets b against a.
func Runs(a, b Run) Comparison {
	c := Comparison{A: a.ID, B: b.ID, Settings: differences(a.Settings, b.Settings)}
	sortSettings(c.Settings)
	c.addNotices("A", a)
	c.addNotices("B", b)
	c.pairProfiles(a.Profiles, b.Profiles)
	c.pairScores(a.Scores, b.Scores)
	c.compareDrift(a, b)
	c.sumUp()
	if c.Drift != nil {
		c.Verdicts = append(c.Verdicts, driftVerdict(*c.Drift))
	}
	if a.Context != "" && b.Context != "" {
		c.Verdicts = append(c.Verdicts, Verdict{Topic: "Context", Text: say("context", a.Context, b.Context)})
	}
	return c
}

func (c *Comparison) addNotices(side string, of Run) {
	for _, notice := range of.Notices {
		c.Warnings = append(c.Warnings, side+": "+notice)
	}
}

// differences lists the settings in which two lists differ: in A's order, and then those that only B has.
func differences(a, b []Setting) (found []Difference) {
	for _, setting := range slices.Concat(a, b) {
		d := Difference{Name: setting.Name, A: valueIn(a, setting.Name), B: valueIn(b, setting.Name)}
		if d.A != d.B && !slices.Contains(found, d) {
			found = append(found, d)
		}
	}
	return found
}

func valueIn(settings []Setting, name string) any {
	i := slices.IndexFunc(settings, func(s Setting) bool { return s.Name == name })
	if i < 0 {
		return nil
	}
	return settings[i].value
}

// sortSettings leaves the run's own columns first, and puts the engine's settings and the labels in order of name.
func sortSettings(settings []Difference) {
	columns := results.ChoiceColumns()
	if i := slices.IndexFunc(settings, func(d Difference) bool { return !slices.Contains(columns, d.Name) }); i >= 0 {
		slices.SortFunc(settings[i:], func(a, b Difference) int { return strings.Compare(a.Name, b.Name) })
	}
}

func (d Difference) texts() (a, b string) {
	return newSetting(d.Name, d.A).Text, newSetting(d.Name, d.B).Text
}

// SettingsTable lists the settings that differ.
func (c Comparison) SettingsTable() figure.Table {
	t := figure.Table{Columns: figure.Headings(results.TypeString, "Setting", "A", "B")}
	for _, d := range c.Settings {
		a, b := d.texts()
		t.Rows = append(t.Rows, figure.RowOf(d.Name, a, b))
	}
	return t
}
