package compare

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// What a comparison gives a verdict on.
const (
	capacityTopic = "Capacity"
	speedTopic    = "Speed"
	costTopic     = "Cost"
	accuracyTopic = "Accuracy"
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

// A side is one run's curve, judged by the limits of the comparison.
type side struct {
	Curve
	letter   string
	profile  Profile
	standing judge.Standing
}

// judge holds both curves to the SLO of A's profile.
func (p *ProfilePair) judge(profile Profile, curveA, curveB Curve) {
	view := judge.View{Limits: profile.Limits}
	a := side{Curve: curveA, letter: "A", profile: profile, standing: curveA.Entry.Standing(view)}
	b := side{Curve: curveB, letter: "B", profile: profile, standing: curveB.Entry.Standing(view)}
	p.Limits = profile.slo.String()
	p.CapacityA = a.standing.AsMaxLoad(a.Levels[0].load)
	p.CapacityB = b.standing.AsMaxLoad(b.Levels[0].load)
	kind := profile.Kind
	const line = "%s: %s in A, and %s in B, within A's SLO (%s)"
	inA, inB := a.standing.WithSign(kind), b.standing.WithSign(kind)
	p.Capacities = fmt.Sprintf(line, kind.Capacity, inA, inB, judge.DescribeSLO(profile.slo))

	cost, breakEven := costVerdict(a, b)
	p.BreakEven = breakEven
	p.Verdicts = []Verdict{capacityVerdict(a, b), speedVerdict(a, b), cost}
	p.Doubts = slices.Concat(a.doubts(), b.doubts())
	if profile.standInNote != "" {
		p.Doubts = append(p.Doubts, profile.standInNote)
	}
}

var oneUsers = regexp.MustCompile(`(^| )1 users$`)

func (s side) holds() string {
	text := s.standing.Text(s.profile.Kind.Step, figure.Brief) + " " + s.profile.Kind.Unit
	text = oneUsers.ReplaceAllString(text, "${1}1 user")
	if s.Batch > 0 {
		text += say("atBatch", strconv.Itoa(s.Batch))
	}
	return text
}

// doubts are those of the level that the side's capacity rests on, or else of its lightest.
func (s side) doubts() []string {
	at := max(0, s.standing.At)
	doubts := s.Entry.Levels[at].Doubts(s.profile.Limits)
	if len(doubts) == 0 {
		return nil
	}
	return []string{say("doubts", s.letter, s.Levels[at].Name, strings.Join(doubts, ", "))}
}

// capacityVerdict puts a run ahead only if it passed a load at which the other failed.
func capacityVerdict(a, b side) Verdict {
	if !a.standing.Known || !b.standing.Known {
		return Verdict{Topic: capacityTopic, Text: say("noFigures")}
	}
	if a.standing.At < 0 && b.standing.At < 0 {
		return Verdict{Topic: capacityTopic, Text: say("neitherMeets")}
	}
	for _, order := range [][2]side{{a, b}, {b, a}} {
		first, second := order[0], order[1]
		if failed := second.standing.FirstFail; failed > 0 && first.standing.Max >= failed {
			text := say("holdsMore", first.letter, first.holds(), second.holds())
			return Verdict{Topic: capacityTopic, Ahead: first.letter, Text: text}
		}
	}
	return Verdict{Topic: capacityTopic, Text: say("holdAlike", a.holds(), b.holds())}
}

// speedVerdict looks at the heaviest load that both pass, or else at the lightest that both measured.
func speedVerdict(a, b side) Verdict {
	sentence := "speeds"
	pace := func(p judge.Point) float64 { return p.Speed }
	if a.profile.Embedding {
		sentence = "throughputs"
		pace = func(p judge.Point) float64 { return p.TokS }
	}
	v := Verdict{Topic: speedTopic, Text: say("noSpeed")}
	isFirst := true
	for i, ofA := range a.Entry.Levels {
		k := b.indexOf(ofA)
		if k < 0 || pace(ofA) == 0 || pace(b.Entry.Levels[k]) == 0 {
			continue
		}
		ofB := b.Entry.Levels[k]
		bothPass := ofA.Verdict(a.profile.Limits) == judge.Pass && ofB.Verdict(a.profile.Limits) == judge.Pass
		if isFirst || bothPass {
			figures := say(sentence, a.Levels[i].Name, figure.Brief(pace(ofA)), figure.Brief(pace(ofB)))
			v = verdictOn(speedTopic, "faster", pace(ofA), pace(ofB), figures)
		}
		isFirst = false
	}
	return v
}

// costVerdict takes the runs as a leaderboard of the two would: at their capacities or peaks, and with its ties.
func costVerdict(a, b side) (Verdict, *judge.BreakEven) {
	ranking := judge.Rank([]judge.Entry{a.Entry, b.Entry}, judge.View{Limits: a.profile.Limits})
	a.standing, b.standing = ranking.Standings[0], ranking.Standings[1]
	where := say("withinSLO")
	if ranking.NoneMeetsSLO {
		where = say("atPeak")
	}
	if a.standing.At < 0 || b.standing.At < 0 {
		return Verdict{Topic: costTopic, Text: say("noCost", where)}, nil
	}
	if a.Entry.DidOtherWork(a.standing) || b.Entry.DidOtherWork(b.standing) {
		return Verdict{Topic: costTopic, Text: say("noRank")}, nil
	}
	costA, costB := a.standing.Cost, b.standing.Cost
	if costA == 0 || costB == 0 {
		return Verdict{Topic: costTopic, Text: say("noPrice")}, nil
	}
	figures := say("costs", where, figure.Dollars(costA), figure.Dollars(costB))
	machine, api := a, b
	if a.Entry.Rates != nil {
		machine, api = b, a
	}
	var breakEven *judge.BreakEven
	if api.Entry.Rates != nil {
		view := judge.View{Limits: a.profile.Limits, Batch: ranking.Batch}
		breakEven = machine.Entry.BreakEven(view, api.standing.PerKRequest)
	}
	if breakEven != nil {
		figures += " " + breakEven.InWords(machine.letter, api.letter)
	}
	if a.standing.Tied {
		costB = costA
	}
	return verdictOn(costTopic, "cheaper", 1/costA, 1/costB, figures), breakEven
}

// verdictOn takes two figures of which more is better.
func verdictOn(topic, better string, ofA, ofB float64, figures string) Verdict {
	v := Verdict{Topic: topic, Text: say("same", figures)}
	if max(ofA, ofB) <= aboutTheSame*min(ofA, ofB) {
		return v
	}
	v.Ahead = "A"
	if ofB > ofA {
		v.Ahead = "B"
	}
	v.Text = say("ahead", v.Ahead, better, figures)
	return v
}

// sumUp gives one verdict on each topic, over all profiles.
func (c *Comparison) sumUp() {
	judged := slices.DeleteFunc(slices.Clone(c.Profiles), func(p ProfilePair) bool { return len(p.Verdicts) == 0 })
	for i, topic := range []string{capacityTopic, speedTopic, costTopic} {
		c.Verdicts = append(c.Verdicts, overall(judged, i, topic))
	}
	c.Verdicts = append(c.Verdicts, accuracyVerdict(c.Scores))
}

// overall says so where the runs did different work, and then names no winner over several workloads.
func overall(pairs []ProfilePair, i int, topic string) Verdict {
	switch {
	case len(pairs) == 0, len(pairs) > 1 && pairs[0].areStrangers:
		return Verdict{Topic: topic, Text: say("noWorkload")}
	case len(pairs) > 1:
		return tally(pairs, i)
	}
	v := pairs[0].Verdicts[i]
	if pairs[0].areStrangers && v.isKnown() {
		v.Text = say("unlikeWork", v.Text, pairs[0].Title())
	}
	return v
}

func (v Verdict) isKnown() bool { return !strings.HasPrefix(v.Text, say("notKnown")) }

// tally counts the workloads in which each run is ahead on one topic, and quotes the first that has a winner.
func tally(pairs []ProfilePair, topic int) Verdict {
	known := slices.DeleteFunc(slices.Clone(pairs), func(p ProfilePair) bool { return !p.Verdicts[topic].isKnown() })
	if len(known) == 0 {
		return pairs[0].Verdicts[topic]
	}
	wins := map[string]int{}
	example := known[0]
	for _, pair := range known {
		wins[pair.Verdicts[topic].Ahead]++
		if example.Verdicts[topic].Ahead == "" && pair.Verdicts[topic].Ahead != "" {
			example = pair
		}
	}
	v := example.Verdicts[topic]
	all := figure.Count(len(pairs))
	switch {
	case v.Ahead == "" && len(known) < len(pairs):
		v.Text = say("partlyKnown", figure.Count(len(known)), all, example.Title(), v.Text)
	case v.Ahead == "":
		v.Text = say("neitherAhead", all, example.Title(), v.Text)
	case wins["A"] > 0 && wins["B"] > 0:
		v.Ahead = ""
		v.Text = say("bothAhead", figure.Count(wins["A"]), all, figure.Count(wins["B"]), example.Title(), v.Text)
	default:
		v.Text = say("oneAhead", v.Ahead, figure.Count(wins[v.Ahead]), all, example.Title(), v.Text)
	}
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
		v.Text = say("noTask")
	case len(others) == 1 || !allCouldTell:
		v.Text = strings.Join(others, " ")
	default:
		v.Text = say("tasksAlike", figure.Count(len(others)))
	}
	return v
}

// couldTell is false where finding no difference says nothing of whether there is one.
func (s ScorePair) couldTell() bool {
	return !s.AskedDifferently && s.N != nil && *s.N >= judge.FewQuestions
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
		return say("askedDifferently")
	case s.N == nil:
		return say("notTested")
	case s.Verdict == realDifference:
		points := figure.Brief(math.Round(1000*math.Abs(s.Difference)) / 10)
		return say("better", s.leader(), points)
	case *s.N < judge.FewQuestions:
		return say("tooFew", figure.Plural(*s.N, "question"))
	}
	return say("byChance", figure.Plural(*s.N, "question"))
}
