package judge

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/summary"
)

// A Class is one class of a mix at one level, judged by its own limits.
type Class struct {
	Name   string `json:"name" label:"Class" doc:"The class's name."`
	People *int   `json:"people" label:"People" doc:"The class's own users, in a mix of conversations."`
	results.Figures
	Judgement

	// Level is the class as a level of its own.
	Level Level `json:"-" hides:"classes"`
}

// MarshalJSON writes every column.
func (c Class) MarshalJSON() ([]byte, error) { return results.MarshalRow(c), nil }

// addClasses gives a mix's level its classes, and their doubts. Under judges them.
func (l *Level) addClasses() {
	for _, repeats := range summary.RepeatsByClass(l.repeats) {
		for i := range repeats {
			asOwnProfile(&repeats[i])
		}
		own := NewLevel(repeats, nil, Price{})
		own.GoodputS = l.OfClass(own.Profile).GoodputS // judging by no limits has dropped it
		l.doubts.include(own.doubts)
		l.Classes = append(l.Classes, Class{Level: own})
	}
}

// asOwnProfile leaves a class only the limits that are its own.
func asOwnProfile(class *results.Level) {
	limits, _ := slo.Parse(class.GoodputSLO) // one that cannot be read matches no SLO
	class.GoodputSLO = limits.Of(class.Profile).String()
	class.Stopped = strings.TrimPrefix(class.Stopped, class.Profile+".")
}

func (d *doubts) include(other doubts) {
	for _, code := range other.codes {
		if !slices.Contains(d.codes, code) {
			d.codes = append(d.codes, code)
		}
	}
	d.voidedBy = cmp.Or(d.voidedBy, other.voidedBy)
	d.unranked = cmp.Or(d.unranked, other.unranked)
}

// include makes a mix's point as uncertain as that of a class.
func (p *Point) include(class Point) {
	p.Requests = min(p.Requests, class.Requests)
	p.Scatter = max(p.Scatter, class.Scatter)
	p.Leeway = max(p.Leeway, class.Leeway)
}

func (l Level) classesUnder(limits slo.SLO) (classes []Class) {
	for _, earlier := range l.Classes {
		own := earlier.Level.Under(limits.Of(earlier.Level.Profile))
		class := Class{Name: own.Profile, Figures: own.Figures, Judgement: own.Judgement, Level: own}
		if own.LoadKind() == results.PeopleLoad {
			class.People = own.Users
		}
		classes = append(classes, class)
	}
	return classes
}

// strain is the most that the class took of any of its limits, as a multiple.
func (c Class) strain() (most float64) {
	limits, _ := slo.Parse(c.Limits) // it is the text of limits
	for _, limit := range limits {
		most = max(most, results.OrZero(limit.Used(c.Figures)))
	}
	return most
}

// FailedClasses lists the classes that failed at the level, the one furthest past a limit first.
func (l Level) FailedClasses() []Class {
	failed := slices.DeleteFunc(slices.Clone(l.Classes), func(c Class) bool { return c.Verdict != Fail })
	slices.SortStableFunc(failed, func(a, b Class) int { return cmp.Compare(b.strain(), a.strain()) })
	return failed
}

// firstToFail names the class that gives way at the lightest load that failed, or is empty.
func (s Series) firstToFail() string {
	for _, level := range s.Levels {
		if failed := level.FailedClasses(); len(failed) > 0 && level.point.Load == s.Capacity.FirstFail {
			return failed[0].Name
		}
	}
	return ""
}

// SeenBy gives a mix with one class's delays and limits in place of its own, to find what slowed that class.
func (p Profile) SeenBy(class string) Profile {
	p.Limits = p.Limits.Of(class)
	p.Levels = slices.Clone(p.Levels)
	for i := range p.Levels {
		level := &p.Levels[i]
		at := slices.IndexFunc(level.Classes, func(c Class) bool { return c.Name == class })
		if at < 0 {
			continue
		}
		own := level.Classes[at]
		level.TTFT, level.ITL, level.TPOT, level.E2E = own.TTFT, own.ITL, own.TPOT, own.E2E
		level.Stopped = own.Stopped
		level.Broken = own.Broken
		if own.Level.Failing() {
			level.Requests, level.Failed, level.FailedFromWarmup = own.Requests, own.Failed, own.FailedFromWarmup
		}
	}
	p.Series = []Series{{Levels: p.Levels, Capacity: p.Best.Capacity}}
	return p
}

// isOffShare reports whether some class had over a quarter more, or less, than its share of the requests or the people.
func isOffShare(l results.Level) bool {
	const tolerance = 0.25
	parts := l.Parts()
	for i, class := range l.Classes[:min(len(l.Classes), len(parts))] {
		share := results.OrNaN(class.Requests) / results.OrNaN(l.Requests)
		if class.People != nil {
			share = results.OrNaN(class.People) / results.OrNaN(l.Users)
		}
		if math.Abs(share/parts[i].Share-1) > tolerance {
			return true
		}
	}
	return false
}

// sharedTokens is what the mean prompt has in common with others, on purpose.
func sharedTokens(l results.Level) int {
	if !l.IsMix() {
		return l.SharedPrefix
	}
	var tokens int
	for _, class := range l.ByClass() {
		tokens += class.SharedPrefix * results.OrZero(class.Requests)
	}
	return tokens / max(1, results.OrZero(l.Requests))
}

// limitsOfMix takes each class's limits from the first SLO that has some for it.
func limitsOfMix(mix results.Protocol, choices ...slo.SLO) (limits slo.SLO) {
	for _, part := range mix.Parts() {
		i := slices.IndexFunc(choices, func(s slo.SLO) bool { return s.Of(part.Name) != nil })
		if i < 0 {
			return nil
		}
		limits = append(limits, choices[i].Of(part.Name).In(part.Name)...)
	}
	return limits
}
