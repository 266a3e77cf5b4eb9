package compare

import (
	"fmt"
	"slices"
	"strings"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// A ProfilePair is a profile of each run, and the levels that they share.
type ProfilePair struct {
	A string `json:"a"`
	B string `json:"b"`
	// Limits are A's. Both capacities, and the verdicts, are under them.
	Limits    string        `json:"slo_limits"`
	CapacityA judge.MaxLoad `json:"in_a"`
	CapacityB judge.MaxLoad `json:"in_b"`
	Verdicts  []Verdict     `json:"verdicts"`
	// BreakEven is nil unless one run is of an API and the other of a priced machine.
	BreakEven *judge.BreakEven `json:"break_even"`
	// Doubts are the warnings of the levels that the verdicts rest on.
	Doubts   []string    `json:"doubts"`
	Warnings []string    `json:"warnings"`
	Levels   []LevelPair `json:"levels"`
	// Capacities gives both capacities in a sentence, or is empty.
	Capacities string `json:"-"`
	// areStrangers is set where the profiles share neither name nor protocol.
	areStrangers bool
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

// profileMatches are the ways in which two profiles can be alike, closest first.
var profileMatches = []func(a, b Profile) bool{
	func(a, b Profile) bool { return a.Name == b.Name && a.Key == b.Key },
	func(a, b Profile) bool { return a.Key == b.Key },
	func(a, b Profile) bool { return a.Name == b.Name },
}

// pairProfiles takes the closest matches first.
// Where nothing matches, a run's only profile is set against each of the other's.
func (c *Comparison) pairProfiles(a, b []Profile) {
	leftA, leftB := a, b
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

func compareProfiles(a, b Profile) ProfilePair {
	pair := ProfilePair{A: a.Name, B: b.Name, areStrangers: a.Name != b.Name && a.Key != b.Key}
	pair.warnOfUnlikeProtocols(a, b)
	isFirst := true
	for _, ofA := range a.Curves {
		for _, ofB := range b.Curves {
			if !haveSameBatch(ofA.Batch, ofB.Batch) {
				continue
			}
			if isFirst && a.Counts == b.Counts {
				pair.judge(a, ofA, ofB)
			}
			isFirst = false
			if a.Kind == b.Kind {
				pair.addLevels(ofA, ofB)
			}
		}
	}
	if len(pair.Levels) == 0 {
		pair.warnOfNoSharedLevel(a.Busiest, b.Busiest)
	}
	return pair
}

// haveSameBatch lets a curve without a batch size match one of any size.
func haveSameBatch(a, b int) bool { return a == 0 || b == 0 || a == b }

// indexOf finds the curve's level of the same load as another's, or gives -1.
func (c Curve) indexOf(other judge.Point) int {
	return slices.IndexFunc(c.Entry.Levels, func(p judge.Point) bool { return p.Load == other.Load })
}

// addLevels adds the loads that both measured, and that neither stopped.
func (p *ProfilePair) addLevels(a, b Curve) {
	for i, point := range a.Entry.Levels {
		k := b.indexOf(point)
		if k >= 0 && !point.Stopped && !b.Entry.Levels[k].Stopped {
			p.addLevel(a.Levels[i], b.Levels[k])
		}
	}
}

func (l Level) figure(name string) *float64 {
	if value, measured := l.Figures[name]; measured {
		return &value
	}
	return nil
}

func (p *ProfilePair) addLevel(a, b Level) {
	named := a
	if a.load.Batch == 0 {
		named = b
	}
	var columns results.Level
	columns.SetLoad(named.load)
	level := LevelPair{
		Users:  columns.Users,
		Rate:   columns.Rate,
		Speed:  columns.Speed,
		Batch:  columns.Batch,
		A:      map[string]*float64{},
		B:      map[string]*float64{},
		Ratios: map[string]*float64{},
		load:   named.Name,
	}
	for _, column := range comparedColumns {
		level.A[column.Name] = a.figure(column.Name)
		level.B[column.Name] = b.figure(column.Name)
		level.Ratios[column.Name] = results.Ratio(level.B[column.Name], level.A[column.Name], 1)
	}
	if a.goodputSLO != b.goodputSLO {
		level.Ratios["goodput_s"] = nil
	}
	p.Levels = append(p.Levels, level)

	p.warnOfUnlikeLoads(named.Name, a, b)
	if a.ManyFailed {
		p.Warnings = append(p.Warnings, say("manyFailed", named.Name, "A"))
	}
	if b.ManyFailed {
		p.Warnings = append(p.Warnings, say("manyFailed", named.Name, "B"))
	}
}

func (p *ProfilePair) warnOfUnlikeProtocols(a, b Profile) {
	var parts []string
	for _, d := range differences(a.Protocol, b.Protocol) {
		ofA, ofB := d.texts()
		parts = append(parts, say("against", d.Name, ofA, ofB))
	}
	if len(parts) > 0 {
		p.Warnings = append(p.Warnings, say("unlikeLoads", strings.Join(parts, ", ")))
	}
}

func (p *ProfilePair) warnOfNoSharedLevel(a, b Level) {
	text := say("noSharedLevel", a.Name, b.Name)
	ofA, inA := a.Means[inFlight]
	ofB, inB := b.Means[inFlight]
	if inA && inB {
		text += say("withInFlight", ofA.Text, ofB.Text)
	}
	p.Warnings = append(p.Warnings, say("unlikeLoads", text))
}

func (p *ProfilePair) warnOfUnlikeLoads(name string, a, b Level) {
	var parts []string
	for _, likeness := range likenesses {
		ofA, inA := a.Means[likeness.What]
		ofB, inB := b.Means[likeness.What]
		counts := inA && inB && (likeness.What != inFlight || a.load.Kind.SetsInFlight)
		if counts && max(ofA.Value, ofB.Value) > likeness.UpTo*min(ofA.Value, ofB.Value) {
			parts = append(parts, say("against", ofA.Text, likeness.What, ofB.Text))
		}
	}
	if len(parts) > 0 {
		p.Warnings = append(p.Warnings, say("unlikeLoads", say("unlikeAt", name, strings.Join(parts, ", "))))
	}
}

// Table gives each load three rows: A's figures, B's, and their ratios. It has the columns that some level has.
func (p ProfilePair) Table() figure.Table {
	var figures []results.Column
	for _, column := range comparedColumns {
		hasRatio := func(l LevelPair) bool { return l.Ratios[column.Name] != nil }
		if slices.ContainsFunc(p.Levels, hasRatio) {
			figures = append(figures, column)
		}
	}
	t := figure.Table{Columns: append(figure.Headings(results.TypeString, "Load", "Run"), figures...)}
	for _, level := range p.Levels {
		ofA := []string{level.load, "A"}
		ofB := []string{"", "B"}
		ratios := []string{"", "B ÷ A"}
		for _, column := range figures {
			ofA = append(ofA, figure.OrDash(column.Unit, level.A[column.Name]))
			ofB = append(ofB, figure.OrDash(column.Unit, level.B[column.Name]))
			ratios = append(ratios, ratioText(level.Ratios[column.Name]))
		}
		t.Rows = append(t.Rows, figure.RowOf(ofA...), figure.RowOf(ofB...), figure.RowOf(ratios...))
	}
	return t
}

func ratioText(value *float64) string {
	if value == nil {
		return figure.Dash
	}
	return figure.Fixed(*value, 2) + "×"
}

// Title names the profile, or both where their names differ.
func (p ProfilePair) Title() string {
	if p.A == p.B {
		return p.A
	}
	return p.A + " in A, against " + p.B + " in B"
}
