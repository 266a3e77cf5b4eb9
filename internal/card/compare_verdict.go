package card

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"infercard/internal/results"
	"infercard/internal/slo"
)

// theme/static/verdict.js repeats this file, so that a reader's own SLO and prices apply.

// What a comparison gives a verdict on.
const (
	capacityTopic = "Capacity"
	speedTopic    = "Speed"
	costTopic     = "Cost"
	accuracyTopic = "Accuracy"
)

const (
	// aboutTheSame is the ratio up to which two figures are not told apart.
	aboutTheSame = 1.03
	// fewQuestions is the number below which finding no difference says next to nothing.
	fewQuestions = 100
)

// A Verdict says which run is ahead on one topic.
type Verdict struct {
	Topic string `json:"topic"`
	// Ahead is A, B, or empty where neither is shown to be.
	Ahead string `json:"ahead"`
	Text  string `json:"text"`
}

// MarshalJSON writes every key.
func (v Verdict) MarshalJSON() ([]byte, error) { return results.MarshalRow(v), nil }

// A side is one run's levels of a profile, judged by the limits of the comparison.
type side struct {
	letter string
	levels []Level
	MaxLoad
}

func newSide(letter string, levels []Level, limits slo.SLO) side {
	levels = slices.Clone(levels)
	for i := range levels {
		levels[i].judge(limits)
	}
	return side{letter: letter, levels: levels, MaxLoad: maxLoadOf(levels)}
}

func (s side) atCapacity() *Level {
	if i := slices.IndexFunc(s.levels, s.isAt); i >= 0 {
		return &s.levels[i]
	}
	return nil
}

func (s side) holds() string {
	return CapacityText(s.Bracket(), s.isFractional(), Figure) + " " + s.kind().Unit
}

// judge holds both runs to A's SLO. Of several batch sizes, it takes the first that both have.
func (p *ProfilePair) judge(profileA, profileB Profile) {
	sameKind := LoadKindOf(profileA.Protocol) == LoadKindOf(profileB.Protocol)
	// A count of people means nothing beside one with other pauses.
	if !sameKind || profileA.Pause != profileB.Pause || profileA.IsEmbedding() != profileB.IsEmbedding() {
		return
	}
	for _, seriesA := range profileA.Series() {
		for _, seriesB := range profileB.Series() {
			if !haveSameBatch(seriesA[0], seriesB[0]) {
				continue
			}
			a := newSide("A", seriesA, profileA.Limits)
			b := newSide("B", seriesB, profileA.Limits)
			p.Limits = profileA.LimitsText
			p.CapacityA = a.MaxLoad
			p.CapacityB = b.MaxLoad
			cost, breakEven := costVerdict(a, b)
			p.BreakEven = breakEven
			p.Verdicts = []Verdict{capacityVerdict(a, b), speedVerdict(a, b), cost}
			p.Doubts = slices.Concat(a.doubts(), b.doubts())
			return
		}
	}
}

// doubts are those of the level that the side's capacity rests on, or else of its lightest.
func (s side) doubts() []string {
	level := cmp.Or(s.atCapacity(), &s.levels[0])
	doubts := level.Doubts()
	if len(doubts) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s at %s: %s.", s.letter, level.load(), strings.Join(doubts, ", "))}
}

// capacityVerdict puts a run ahead only if it passed a load at which the other failed.
func capacityVerdict(a, b side) Verdict {
	v := Verdict{Topic: capacityTopic}
	if !a.Bracket().Known || !b.Bracket().Known {
		v.Text = "Not known: a run lacks the figures that the SLO needs."
		return v
	}
	if a.atCapacity() == nil && b.atCapacity() == nil {
		v.Text = "Neither meets the SLO at any measured load."
		return v
	}
	v.Text = fmt.Sprintf("No difference shown: within the SLO, A holds %s and B %s.", a.holds(), b.holds())
	for _, order := range [][2]side{{a, b}, {b, a}} {
		first, second := order[0], order[1]
		if failed := second.Bracket().FirstFail; failed > 0 && first.Bracket().Max >= failed {
			const ahead = "%s holds more within the SLO: %s, against %s."
			v.Ahead = first.letter
			v.Text = fmt.Sprintf(ahead, first.letter, first.holds(), second.holds())
		}
	}
	return v
}

// pace is what one user feels: tokens a second or, for embeddings, the throughput.
func (l Level) pace() float64 {
	if l.Stopped != "" {
		return 0
	}
	if l.IsEmbedding() {
		return results.OrZero(l.InputTokS)
	}
	return results.OrZero(l.TokSUser)
}

// speedVerdict looks at the heaviest load that both pass, or else at the lightest that both measured.
func speedVerdict(a, b side) Verdict {
	var ofA, ofB *Level
	for i, levelA := range a.levels {
		k := slices.IndexFunc(b.levels, func(levelB Level) bool { return haveSameLoad(levelA, levelB) })
		if k < 0 || levelA.pace() == 0 || b.levels[k].pace() == 0 {
			continue
		}
		bothPass := levelA.Verdict == slo.Pass && b.levels[k].Verdict == slo.Pass
		if ofA == nil || bothPass {
			ofA = &a.levels[i]
			ofB = &b.levels[k]
		}
	}
	if ofA == nil {
		return Verdict{Topic: speedTopic, Text: "Not known: the runs have no speed at a load that both measured."}
	}
	unit := "tok/s for each user"
	if ofA.IsEmbedding() {
		unit = "tok/s"
	}
	figures := fmt.Sprintf("at %s, A gives %s %s and B %s.", ofA.load(), Figure(ofA.pace()), unit, Figure(ofB.pace()))
	return verdictOn(speedTopic, "faster", ofA.pace(), ofB.pace(), figures)
}

// costVerdict takes each run at its own capacity or, if neither has one, at its peak.
func costVerdict(a, b side) (Verdict, *BreakEven) {
	ofA, ofB := a.atCapacity(), b.atCapacity()
	where := "within the SLO"
	if ofA == nil && ofB == nil {
		ofA, ofB = Peak(a.levels), Peak(b.levels)
		where = "at peak throughput"
	}
	if ofA == nil || ofB == nil {
		return Verdict{Topic: costTopic, Text: "Not known: a run has no cost " + where + "."}, nil
	}
	costA, costB := results.OrZero(ofA.Cost()), results.OrZero(ofB.Cost())
	if costA == 0 || costB == 0 {
		return Verdict{Topic: costTopic, Text: "Not known: a run has no price, or no throughput."}, nil
	}
	figures := fmt.Sprintf("%s, 1M tokens cost $%s on A and $%s on B.", where, Dollars(costA), Dollars(costB))
	breakEven, words := breakEvenOf(*ofA, *ofB)
	return verdictOn(costTopic, "cheaper", 1/costA, 1/costB, Join(" ", figures, words)), breakEven
}

// verdictOn takes two figures of which more is better.
func verdictOn(topic, better string, ofA, ofB float64, figures string) Verdict {
	v := Verdict{Topic: topic, Text: "About the same: " + figures}
	if max(ofA, ofB) <= aboutTheSame*min(ofA, ofB) {
		return v
	}
	v.Ahead = "A"
	if ofB > ofA {
		v.Ahead = "B"
	}
	v.Text = fmt.Sprintf("%s is %s: %s", v.Ahead, better, figures)
	return v
}

// sumUp gives one verdict on each topic, over all profiles.
func (c *Comparison) sumUp() {
	judged := slices.DeleteFunc(slices.Clone(c.Profiles), func(p ProfilePair) bool { return len(p.Verdicts) == 0 })
	for i, topic := range []string{capacityTopic, speedTopic, costTopic} {
		switch len(judged) {
		case 0:
			const unknown = "Not known: the runs have no workload in common."
			c.Verdicts = append(c.Verdicts, Verdict{Topic: topic, Text: unknown})
		case 1:
			c.Verdicts = append(c.Verdicts, judged[0].Verdicts[i])
		default:
			c.Verdicts = append(c.Verdicts, tally(judged, i))
		}
	}
	c.Verdicts = append(c.Verdicts, accuracyVerdict(c.Scores))
}

// tally counts the workloads in which each run is ahead on one topic, and quotes the first that has a winner.
func tally(pairs []ProfilePair, topic int) Verdict {
	wins := map[string]int{}
	example := pairs[0]
	for _, pair := range pairs {
		wins[pair.Verdicts[topic].Ahead]++
		if example.Verdicts[topic].Ahead == "" && pair.Verdicts[topic].Ahead != "" {
			example = pair
		}
	}
	v := example.Verdicts[topic]
	summary := fmt.Sprintf("%s is ahead in %d of %d workloads", v.Ahead, wins[v.Ahead], len(pairs))
	switch {
	case v.Ahead == "":
		summary = fmt.Sprintf("Neither is ahead in any of %d workloads", len(pairs))
	case wins["A"] > 0 && wins["B"] > 0:
		v.Ahead = ""
		summary = fmt.Sprintf("A is ahead in %d of %d workloads, and B in %d", wins["A"], len(pairs), wins["B"])
	}
	v.Text = fmt.Sprintf("%s. In %s: %s", summary, example.A, v.Text)
	return v
}

// accuracyVerdict names the tasks whose headline scores really differ, or else says why none does.
func accuracyVerdict(scores []ScorePair) Verdict {
	v := Verdict{Topic: accuracyTopic}
	var differing, others []string
	leaders := map[string]bool{}
	allCouldTell := true
	for _, s := range scores {
		if !s.isHeadline {
			continue
		}
		text := s.label + ": " + s.InWords() + "."
		if s.Verdict != realDifference || s.AskedDifferently {
			others = append(others, text)
			allCouldTell = allCouldTell && s.couldTell()
			continue
		}
		differing = append(differing, text)
		leaders[s.leader()] = true
		v.Ahead = s.leader()
	}
	if len(leaders) > 1 {
		v.Ahead = ""
	}
	switch {
	case len(differing) > 0:
		v.Text = strings.Join(differing, " ")
	case len(others) == 0:
		v.Text = "Not known: the runs have no task in common."
	case len(others) == 1 || !allCouldTell:
		v.Text = strings.Join(others, " ")
	default:
		v.Text = fmt.Sprintf("No difference is shown on any of %d tasks.", len(others))
	}
	return v
}

// couldTell is false where finding no difference says nothing of whether there is one.
func (s ScorePair) couldTell() bool {
	return !s.AskedDifferently && s.N != nil && *s.N >= fewQuestions
}

func (s ScorePair) leader() string {
	if s.Difference > 0 {
		return "B"
	}
	return "A"
}

// InWords says what the paired test found.
func (s ScorePair) InWords() string {
	switch {
	case s.AskedDifferently:
		return "asked differently, so any gap may come from that"
	case s.N == nil:
		return "not tested, as there are no verdicts on the same questions"
	case s.Verdict == realDifference:
		points := Figure(math.Round(1000*math.Abs(s.Difference)) / 10)
		return fmt.Sprintf("%s is better by %s points, which is more than chance", s.leader(), points)
	case *s.N < fewQuestions:
		return plural(*s.N, "question") + " are too few to tell"
	}
	return "no difference beyond chance in " + plural(*s.N, "question")
}
