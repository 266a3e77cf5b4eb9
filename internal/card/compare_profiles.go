package card

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"infercard/internal/results"
	"infercard/internal/slo"
)

// Measured loads are alike up to these ratios.
const (
	AlikeInFlight = 1.25
	AlikeLength   = 1.1
)

const unlikeLoads = "The loads were not alike: "

// A ProfilePair is a profile of each run, and the levels that they share.
type ProfilePair struct {
	A string `json:"a"`
	B string `json:"b"`
	// Limits are A's. Both capacities, and the verdicts, are under them.
	Limits    string    `json:"slo_limits"`
	CapacityA MaxLoad   `json:"in_a"`
	CapacityB MaxLoad   `json:"in_b"`
	Verdicts  []Verdict `json:"verdicts"`
	// BreakEven is nil unless one run is of an API and the other of a priced machine.
	BreakEven *BreakEven `json:"break_even"`
	// Doubts are the warnings of the levels that the verdicts rest on.
	Doubts   []string    `json:"doubts"`
	Warnings []string    `json:"warnings"`
	Levels   []LevelPair `json:"levels"`
}

// MarshalJSON writes every key.
func (p ProfilePair) MarshalJSON() ([]byte, error) { return results.MarshalRow(p), nil }

// A LevelPair is one load, measured in both runs.
type LevelPair struct {
	Users  *int                `json:"users"`
	Rate   *float64            `json:"rate"`
	Speed  *float64            `json:"speed"`
	Batch  *int                `json:"batch"`
	A      map[string]*float64 `json:"a"`
	B      map[string]*float64 `json:"b"`
	Ratios map[string]*float64 `json:"ratios"`
	load   string
}

// A MeasuredLoad is what a level really put on the server. Two levels of the same name may differ in it.
type MeasuredLoad struct {
	Name         string       `json:"name"`
	InFlight     MeasuredMean `json:"inFlight"`
	InputTokens  MeasuredMean `json:"inputTokens"`
	OutputTokens MeasuredMean `json:"outputTokens"`
	// SetsInFlight is false where the number in flight is a result: in an open loop, or with pauses.
	SetsInFlight bool `json:"setsInFlight"`
	// ManyFailed is set where more requests failed than any SLO allows.
	ManyFailed bool `json:"manyFailed"`
}

// A MeasuredMean is a figure, or nil, and how a warning prints it.
type MeasuredMean struct {
	Value *float64 `json:"value"`
	Text  string   `json:"text"`
}

func newMeasuredMean(value float64) MeasuredMean {
	return MeasuredMean{Value: finite(value), Text: oneDecimal(value)}
}

// isUnlike is false where either figure is missing.
func (m MeasuredMean) isUnlike(other MeasuredMean, alikeUpTo float64) bool {
	if m.Value == nil || other.Value == nil {
		return false
	}
	return math.Max(*m.Value, *other.Value) > alikeUpTo*math.Min(*m.Value, *other.Value)
}

// MeasuredLoad gives what a comparison checks before it trusts the level's ratios.
func (l Level) MeasuredLoad() MeasuredLoad {
	return MeasuredLoad{
		Name:         l.load(),
		InFlight:     newMeasuredMean(l.inFlight()),
		InputTokens:  newMeasuredMean(l.inputTokens()),
		OutputTokens: newMeasuredMean(l.outputTokens()),
		SetsInFlight: l.Rate == nil && !l.UsesCache(),
		ManyFailed:   l.failing(),
	}
}

// profileMatches are the ways in which two profiles can be alike, closest first.
var profileMatches = []func(a, b Profile) bool{
	func(a, b Profile) bool { return a.Name == b.Name && a.Protocol == b.Protocol },
	func(a, b Profile) bool { return a.Protocol == b.Protocol },
	func(a, b Profile) bool { return a.Name == b.Name },
}

// pairProfiles takes the closest matches first.
// Where nothing matches, a run's only profile is set against each of the other's.
func (c *Comparison) pairProfiles(a, b []Profile) {
	leftA := profilesWithLevels(a)
	leftB := profilesWithLevels(b)
	for _, matches := range profileMatches {
		leftA, leftB = c.pairMatching(leftA, leftB, matches)
	}
	if len(c.Profiles) == 0 && min(len(leftA), len(leftB)) == 1 {
		for _, ofA := range leftA {
			for _, ofB := range leftB {
				c.Profiles = append(c.Profiles, compareProfiles(ofA, ofB))
			}
		}
		return
	}
	c.warnOfUnpaired("A", leftA)
	c.warnOfUnpaired("B", leftB)
}

func profilesWithLevels(profiles []Profile) []Profile {
	return slices.DeleteFunc(slices.Clone(profiles), func(p Profile) bool { return len(p.Levels) == 0 })
}

// pairMatching uses each profile at most once, and returns those that are left.
func (c *Comparison) pairMatching(a, b []Profile, matches func(a, b Profile) bool) (leftA, leftB []Profile) {
	leftB = slices.Clone(b)
	for _, ofA := range a {
		i := slices.IndexFunc(leftB, func(ofB Profile) bool { return matches(ofA, ofB) })
		if i < 0 {
			leftA = append(leftA, ofA)
			continue
		}
		c.Profiles = append(c.Profiles, compareProfiles(ofA, leftB[i]))
		leftB = slices.Delete(leftB, i, i+1)
	}
	return leftA, leftB
}

func (c *Comparison) warnOfUnpaired(side string, profiles []Profile) {
	for _, p := range profiles {
		c.Warnings = append(c.Warnings, fmt.Sprintf("Only %s has a profile like %s.", side, p.Name))
	}
}

func comparedColumns() []results.Column {
	return columns[Level](
		"request_s", "goodput_s", "inputs_s", "input_tok_s", "output_tok_s", "cached_share",
		"ttft_p50_ms", "ttft_p99_ms", "itl_p50_ms", "tpot_p50_ms", "e2e_p50_ms", "e2e_p99_ms",
		"tokens_per_joule", "usd_per_mtok", "usd_per_mtok_input",
	)
}

func compareProfiles(a, b Profile) ProfilePair {
	pair := ProfilePair{A: a.Name, B: b.Name}
	pair.judge(a, b)
	pair.warnOfUnlikeProtocols(a.Protocol, b.Protocol)
	for _, ofA := range a.Levels {
		for _, ofB := range b.Levels {
			if haveSameLoad(ofA, ofB) && ofA.Stopped+ofB.Stopped == "" {
				pair.addLevel(ofA, ofB)
			}
		}
	}
	if len(pair.Levels) == 0 {
		pair.warnOfNoSharedLevel(a.mostInFlight(), b.mostInFlight())
	}
	return pair
}

// haveSameBatch lets a level without a batch size match one of any size.
func haveSameBatch(a, b Level) bool { return a.Batch == nil || b.Batch == nil || *a.Batch == *b.Batch }

func haveSameLoad(a, b Level) bool {
	sameUsers := results.OrZero(a.Users) == results.OrZero(b.Users)
	sameRate := results.OrZero(a.Rate) == results.OrZero(b.Rate)
	sameSpeed := results.OrZero(a.Speed) == results.OrZero(b.Speed)
	return sameUsers && sameRate && sameSpeed && a.IsPaused() == b.IsPaused() && haveSameBatch(a, b)
}

// mostInFlight is the load of the level that had the most requests in flight.
func (p Profile) mostInFlight() MeasuredLoad {
	byInFlight := func(a, b Level) int { return cmp.Compare(a.inFlight(), b.inFlight()) }
	return slices.MaxFunc(p.Levels, byInFlight).MeasuredLoad()
}

func (p *ProfilePair) addLevel(a, b Level) {
	shared := a
	shared.Batch = cmp.Or(a.Batch, b.Batch)
	level := LevelPair{
		Users:  shared.Users,
		Rate:   shared.Rate,
		Speed:  shared.Speed,
		Batch:  shared.Batch,
		A:      map[string]*float64{},
		B:      map[string]*float64{},
		Ratios: map[string]*float64{},
		load:   shared.load(),
	}
	for _, column := range comparedColumns() {
		level.A[column.Name] = column.Number(&a)
		level.B[column.Name] = column.Number(&b)
		level.Ratios[column.Name] = ratio(column.Number(&b), column.Number(&a), 1)
	}
	if a.GoodputSLO != b.GoodputSLO {
		level.Ratios["goodput_s"] = nil
	}
	p.Levels = append(p.Levels, level)

	loadA := a.MeasuredLoad()
	loadB := b.MeasuredLoad()
	p.warnOfUnlikeLoads(level, loadA, loadB)
	if loadA.ManyFailed {
		p.warnOfFailures(level, "A")
	}
	if loadB.ManyFailed {
		p.warnOfFailures(level, "B")
	}
}

func (p *ProfilePair) warnOfUnlikeProtocols(a, b results.Protocol) {
	var parts []string
	for _, d := range differences(a, b) {
		parts = append(parts, fmt.Sprintf("%s %s against %s", d.Name, SettingText(d.A), SettingText(d.B)))
	}
	if len(parts) > 0 {
		p.Warnings = append(p.Warnings, unlikeLoads+Join(", ", parts...)+".")
	}
}

func (p *ProfilePair) warnOfNoSharedLevel(a, b MeasuredLoad) {
	text := fmt.Sprintf("the runs share no level. A went up to %s and B to %s", a.Name, b.Name)
	if a.InFlight.Value != nil && b.InFlight.Value != nil {
		text += fmt.Sprintf(", with %s and %s requests in flight", a.InFlight.Text, b.InFlight.Text)
	}
	p.Warnings = append(p.Warnings, unlikeLoads+text+".")
}

func (p *ProfilePair) warnOfUnlikeLoads(level LevelPair, a, b MeasuredLoad) {
	var parts []string
	check := func(what string, ofA, ofB MeasuredMean, alikeUpTo float64) {
		if ofA.isUnlike(ofB, alikeUpTo) {
			parts = append(parts, fmt.Sprintf("%s %s against %s", ofA.Text, what, ofB.Text))
		}
	}
	if a.SetsInFlight {
		check("requests in flight", a.InFlight, b.InFlight, AlikeInFlight)
	}
	check("input tokens", a.InputTokens, b.InputTokens, AlikeLength)
	check("output tokens", a.OutputTokens, b.OutputTokens, AlikeLength)
	if len(parts) > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%sat %s, %s.", unlikeLoads, level.load, Join(", ", parts...)))
	}
}

func (p *ProfilePair) warnOfFailures(level LevelPair, side string) {
	const text = "At %s over %g%% of %s's requests failed, and its latencies leave them out."
	p.Warnings = append(p.Warnings, fmt.Sprintf(text, level.load, 100*slo.MaxFailedShare, side))
}

// Table gives each load three rows: A's figures, B's, and their ratios. It has the columns that some level has.
func (p ProfilePair) Table() Table {
	var figures []results.Column
	for _, column := range comparedColumns() {
		hasRatio := func(l LevelPair) bool { return l.Ratios[column.Name] != nil }
		if slices.ContainsFunc(p.Levels, hasRatio) {
			figures = append(figures, column)
		}
	}
	t := Table{Columns: append(headings(results.TypeString, "Load", "Run"), figures...)}
	for _, level := range p.Levels {
		ofA := []string{level.load, "A"}
		ofB := []string{"", "B"}
		ratios := []string{"", "B ÷ A"}
		for _, column := range figures {
			ofA = append(ofA, formatOrDash(column.Unit, level.A[column.Name]))
			ofB = append(ofB, formatOrDash(column.Unit, level.B[column.Name]))
			ratios = append(ratios, ratioText(level.Ratios[column.Name]))
		}
		t.Rows = append(t.Rows, rowOf(ofA...), rowOf(ofB...), rowOf(ratios...))
	}
	return t
}

func formatOrDash(unit string, value *float64) string {
	if value == nil {
		return Dash
	}
	return Format(unit, *value)
}

func ratioText(value *float64) string {
	if value == nil {
		return Dash
	}
	return fixed(*value, 2) + "×"
}

// Title names the profile, or both where their names differ.
func (p ProfilePair) Title() string {
	if p.A == p.B {
		return p.A
	}
	return p.A + " in A, against " + p.B + " in B"
}

// Capacities gives both runs' max users or rate, and the SLO that they are under.
func (p ProfilePair) Capacities() string {
	limits, err := slo.Parse(p.Limits)
	if err != nil {
		return ""
	}
	name := p.CapacityA.kind().Capacity
	if p.CapacityB.isFractional() {
		name = p.CapacityB.kind().Capacity
	}
	const line = "%s: %s in A, and %s in B, within A's SLO (%s)"
	return fmt.Sprintf(line, name, p.CapacityA.Capacity(), p.CapacityB.Capacity(), DescribeSLO(limits))
}
