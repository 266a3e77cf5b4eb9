package card

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"infercard/internal/results"
)

// Measured loads are alike up to these ratios.
const likeInFlight, likeLength = 1.25, 1.1

// A Comparison sets run B against run A. Every ratio is B's figure over A's.
type Comparison struct {
	A        string        `json:"a"`
	B        string        `json:"b"`
	Settings []Difference  `json:"settings"`
	Warnings []string      `json:"warnings"`
	Profiles []ProfilePair `json:"profiles"`
	Scores   []ScorePair   `json:"scores"`
}

// A Difference is a setting with two values. Unknown is nil.
type Difference struct {
	Name string `json:"name"`
	A    any    `json:"a"`
	B    any    `json:"b"`
}

// A ProfilePair is a profile of each run, and the levels that they share.
type ProfilePair struct {
	A        string      `json:"a"`
	B        string      `json:"b"`
	Warnings []string    `json:"warnings"`
	Levels   []LevelPair `json:"levels"`
}

// A LevelPair is one load, measured in both runs.
type LevelPair struct {
	Users  *int                `json:"users"`
	Rate   *float64            `json:"rate"`
	Batch  *int                `json:"batch"`
	Ratios map[string]*float64 `json:"ratios"`
	load   string
}

// MarshalJSON writes every key.
func (c Comparison) MarshalJSON() ([]byte, error) { return results.MarshalRow(c), nil }

// MarshalJSON writes every key.
func (p ProfilePair) MarshalJSON() ([]byte, error) { return results.MarshalRow(p), nil }

// Compare sets b against a.
func Compare(a, b Card) Comparison {
	c := Comparison{A: a.Run.RunID, B: b.Run.RunID, Settings: settingsThatDiffer(a.Run, b.Run)}
	for i, side := range []Card{a, b} {
		for _, notice := range side.Notices() {
			c.Warnings = append(c.Warnings, "AB"[i:i+1]+": "+notice)
		}
	}
	c.pairProfiles(a.Profiles, b.Profiles)
	c.pairScores(a.Scores, b.Scores)
	return c
}

func differences[Row any](a, b Row, of []results.Column) (found []Difference) {
	for _, column := range of {
		if x, y := column.Value(a), column.Value(b); x != y {
			found = append(found, Difference{column.Name, x, y})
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
	for _, name := range choiceNames() {
		if value := results.ColumnNamed[results.Run](name).Value(&run); value != nil {
			choices[name] = value
		}
	}
	return choices
}

func choiceNames() (names []string) {
	for _, column := range results.Columns[results.Setup]() {
		if column.Name != "settings" {
			names = append(names, column.Name)
		}
	}
	return append(names, "engine_version", "kv_cache_tokens", "gpu_name", "driver", "cuda", "machine", "price_per_hour", "slo", "tool")
}

func settingsThatDiffer(a, b results.Run) (found []Difference) {
	inA, inB, seen := Choices(a), Choices(b), map[string]bool{}
	for _, name := range append(choiceNames(), slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(inA)), maps.Keys(inB))))...) {
		if inA[name] != inB[name] && !seen[name] {
			found, seen[name] = append(found, Difference{name, inA[name], inB[name]}), true
		}
	}
	return found
}

// pairProfiles takes the closest matches first. Where nothing matches, a run's only profile meets each of the other's.
func (c *Comparison) pairProfiles(a, b []Profile) {
	empty := func(p Profile) bool { return len(p.Levels) == 0 }
	a, b = slices.DeleteFunc(slices.Clone(a), empty), slices.DeleteFunc(slices.Clone(b), empty)
	for _, match := range []func(x, y Profile) bool{
		func(x, y Profile) bool { return x.Name == y.Name && x.Protocol == y.Protocol },
		func(x, y Profile) bool { return x.Protocol == y.Protocol },
		func(x, y Profile) bool { return x.Name == y.Name },
	} {
		a = slices.DeleteFunc(a, func(x Profile) bool {
			i := slices.IndexFunc(b, func(y Profile) bool { return match(x, y) })
			if i >= 0 {
				c.Profiles = append(c.Profiles, compareProfiles(x, b[i]))
				b = slices.Delete(b, i, i+1)
			}
			return i >= 0
		})
	}
	if len(c.Profiles) == 0 && min(len(a), len(b)) == 1 {
		for _, x := range a {
			for _, y := range b {
				c.Profiles = append(c.Profiles, compareProfiles(x, y))
			}
		}
		return
	}
	for i, left := range [][]Profile{a, b} {
		for _, p := range left {
			c.Warnings = append(c.Warnings, fmt.Sprintf("Only %c has a profile like %s.", "AB"[i], p.Name))
		}
	}
}

func comparedColumns() []results.Column {
	return columns[Level]("request_s", "goodput_s", "inputs_s", "input_tok_s", "output_tok_s", "ttft_p50_ms", "ttft_p99_ms", "itl_p50_ms",
		"tpot_p50_ms", "e2e_p50_ms", "e2e_p99_ms", "tokens_per_joule", "usd_per_mtok", "usd_per_mtok_input")
}

const unlike = "The loads were not alike: "

func compareProfiles(a, b Profile) ProfilePair {
	pair := ProfilePair{A: a.Name, B: b.Name}
	var asked []string
	for _, d := range differences(a.Protocol, b.Protocol, results.Columns[results.Protocol]()) {
		asked = append(asked, fmt.Sprintf("%s %s against %s", d.Name, settingText(d.A), settingText(d.B)))
	}
	if len(asked) > 0 {
		pair.Warnings = append(pair.Warnings, unlike+Join(", ", asked...)+".")
	}
	for _, x := range a.Levels {
		for _, y := range b.Levels {
			if results.OrZero(x.Users) == results.OrZero(y.Users) && results.OrZero(x.Rate) == results.OrZero(y.Rate) && (x.Batch == nil || y.Batch == nil || *x.Batch == *y.Batch) {
				pair.add(x, y)
			}
		}
	}
	if len(pair.Levels) == 0 {
		heavier := func(x, y Level) int { return cmp.Compare(x.inFlight(), y.inFlight()) }
		x, y := slices.MaxFunc(a.Levels, heavier), slices.MaxFunc(b.Levels, heavier)
		text := fmt.Sprintf("the runs share no level. A went up to %s and B to %s", x.load(), y.load())
		if known(x.inFlight() + y.inFlight()) {
			text += fmt.Sprintf(", with %s and %s requests in flight", about(x.inFlight()), about(y.inFlight()))
		}
		pair.Warnings = append(pair.Warnings, unlike+text+".")
	}
	return pair
}

func (p *ProfilePair) add(a, b Level) {
	shared := a
	shared.Batch = cmp.Or(a.Batch, b.Batch)
	level := LevelPair{a.Users, a.Rate, shared.Batch, map[string]*float64{}, shared.load()}
	for _, column := range comparedColumns() {
		level.Ratios[column.Name] = ratio(column.Number(&b), column.Number(&a), 1)
	}
	if a.GoodputSLO != b.GoodputSLO {
		level.Ratios["goodput_s"] = nil
	}
	p.Levels = append(p.Levels, level)

	var measured []string
	check := func(what string, x, y, most float64) {
		if math.Max(x, y) > most*math.Min(x, y) {
			measured = append(measured, fmt.Sprintf("%s %s against %s", about(x), what, about(y)))
		}
	}
	if a.Rate == nil { // in an open loop, the number in flight is a result
		check("requests in flight", a.inFlight(), b.inFlight(), likeInFlight)
	}
	check("input tokens", a.inputTokens(), b.inputTokens(), likeLength)
	check("output tokens", a.outputTokens(), b.outputTokens(), likeLength)
	if len(measured) > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%sat %s, %s.", unlike, level.load, Join(", ", measured...)))
	}
	for i, side := range []Level{a, b} {
		if side.failing() {
			p.Warnings = append(p.Warnings, fmt.Sprintf("At %s over 1%% of %c's requests failed, and its latencies leave them out.", level.load, "AB"[i]))
		}
	}
}

func settingText(value any) string {
	if value == nil {
		return Dash
	}
	return fmt.Sprint(value)
}

// SettingsTable lists the settings that differ.
func (c Comparison) SettingsTable() Table {
	t := Table{Columns: headings(results.TypeString, "Setting", "A", "B")}
	for _, d := range c.Settings {
		t.Rows = append(t.Rows, rowOf(d.Name, settingText(d.A), settingText(d.B)))
	}
	return t
}

// Table has the ratios that some level has.
func (p ProfilePair) Table() Table {
	figures := slices.DeleteFunc(comparedColumns(), func(column results.Column) bool {
		return !slices.ContainsFunc(p.Levels, func(l LevelPair) bool { return l.Ratios[column.Name] != nil })
	})
	t := Table{Columns: append(headings(results.TypeString, "Load"), figures...)}
	for _, level := range p.Levels {
		texts := []string{level.load}
		for _, column := range figures {
			text := Dash
			if value := level.Ratios[column.Name]; value != nil {
				text = fixed(*value, 2) + "×"
			}
			texts = append(texts, text)
		}
		t.Rows = append(t.Rows, rowOf(texts...))
	}
	return t
}

func headings(kind string, labels ...string) (list []results.Column) {
	for _, label := range labels {
		list = append(list, results.Column{Label: label, Type: kind})
	}
	return list
}
