package compare

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/stats"
)

const realDifference = "real"

// A ScorePair is one metric of a task, over the questions that both runs graded.
// OnlyA and OnlyB count the questions on which that run did better.
// Without a verdict for each question it holds the two scores as stored, and no test.
type ScorePair struct {
	Task       string   `json:"task"`
	Metric     string   `json:"metric"`
	A          float64  `json:"a"`
	B          float64  `json:"b"`
	Difference float64  `json:"difference"`
	N          *int     `json:"n"`
	OnlyA      *int     `json:"only_a"`
	OnlyB      *int     `json:"only_b"`
	P          *float64 `json:"p_value"`
	Verdict    string   `json:"verdict"`
	// AskedDifferently means that even a real difference may be the sampling's, and not the setups'.
	AskedDifferently bool `json:"asked_differently"`

	label      string
	isHeadline bool
	// noise is the 95% reach of the difference, were the setups equal.
	noise float64
}

// MarshalJSON writes every key.
func (s ScorePair) MarshalJSON() ([]byte, error) { return results.MarshalRow(s), nil }

// An asking is equal for the scores of one metric that were put, sampled and graded alike.
type asking struct {
	task, metric, sampling string
	protocol               results.TaskProtocol
}

func askingOf(s judge.Score) asking {
	return asking{task: s.Task, metric: s.Metric, sampling: fmt.Sprintf("%#v", s.Asking()), protocol: s.TaskProtocol}
}

// pairScores compares the scores that both runs have.
func (c *Comparison) pairScores(a, b []Score) {
	for _, ofA := range a {
		i := slices.IndexFunc(b, func(ofB Score) bool { return ofB.Task == ofA.Task && ofB.Metric == ofA.Metric })
		if i >= 0 {
			c.addScores(ofA, b[i])
		}
	}
}

func (c *Comparison) addScores(a, b Score) {
	var unlike []string
	for _, d := range differences(a.Protocol, b.Protocol) {
		unlike = append(unlike, d.Name)
	}
	if len(unlike) > 0 {
		c.warnOnce(a.Label + " is not compared, as the runs differ in its " + strings.Join(unlike, ", ") + ".")
		return
	}
	pair := compareScores(a.judged, b.judged)
	pair.AskedDifferently = !maps.Equal(a.Asking, b.Asking)
	if pair.AskedDifferently {
		c.warnOnce(say("samplingWarning", a.Label, a.Asking.Unlike(b.Asking), b.Asking.Unlike(a.Asking)))
	}
	if pair.AskedDifferently && a.Headline {
		c.Settings = append(c.Settings, Difference{Name: a.Task + " sampling", A: a.Sampling, B: b.Sampling})
	}
	lacksQuestions := !a.judged.Whole() || !b.judged.Whole()
	if pair.N == nil && lacksQuestions {
		c.warnOnce(fmt.Sprintf("The scores of %s (%s) may rest on different questions.", a.Label, a.Metric))
	}
	c.Scores = append(c.Scores, pair)
}

func (c *Comparison) warnOnce(text string) {
	if !slices.Contains(c.Warnings, text) {
		c.Warnings = append(c.Warnings, text)
	}
}

// pairedShares holds the questions that both runs graded, each with the share of its samples that were right.
type pairedShares struct {
	a, b []float64
	// lost and gained are the positions in the task of those on which B did worse than A, and better.
	lost, gained []int
}

// pairShares takes lists of different lengths to be of different questions.
func pairShares(a, b results.Score) (paired pairedShares) {
	sharesA, sharesB := a.Shares(), b.Shares()
	if len(sharesA) != len(sharesB) {
		return paired
	}
	for i, ofA := range sharesA {
		ofB := sharesB[i]
		if ofA == nil || ofB == nil {
			continue
		}
		paired.a = append(paired.a, *ofA)
		paired.b = append(paired.b, *ofB)
		switch {
		case *ofB < *ofA:
			paired.lost = append(paired.lost, i)
		case *ofB > *ofA:
			paired.gained = append(paired.gained, i)
		}
	}
	return paired
}

// ChangedQuestions gives the positions of the questions on which B did worse than A, and better.
func ChangedQuestions(a, b results.Score) (lost, gained []int) {
	paired := pairShares(a, b)
	return paired.lost, paired.gained
}

// studentTest is the paired test for several samples a question. Differences that are all alike leave it no
// error to go by, and the coin's test then stands.
func (s *ScorePair) studentTest(paired pairedShares) {
	differences := make([]float64, len(paired.a))
	for i := range differences {
		differences[i] = paired.b[i] - paired.a[i]
	}
	const rounding = 1e-12
	standardError := results.OrZero(stats.StandardError(differences))
	if standardError > rounding {
		freedom := len(differences) - 1
		s.P = new(stats.StudentP(stats.Mean(differences)/standardError, freedom))
	}
	s.noise = stats.Normal95 * standardError
}

func compareScores(a, b judge.Score) ScorePair {
	pair := ScorePair{Task: a.Task, Metric: a.Metric, A: *a.Score.Score, B: *b.Score.Score}
	pair.label = a.Label()
	pair.isHeadline = a.Headline
	pair.noise = stats.Normal95 * math.Hypot(results.OrZero(a.Stderr), results.OrZero(b.Stderr))
	paired := pairShares(a.Score, b.Score)
	if questions := len(paired.a); questions > 0 {
		lost, gained := len(paired.lost), len(paired.gained)
		pair.A = stats.Mean(paired.a)
		pair.B = stats.Mean(paired.b)
		pair.N = &questions
		pair.OnlyA = &lost
		pair.OnlyB = &gained
		pair.P = new(stats.McNemar(lost, gained))
		pair.noise = stats.Normal95 * math.Sqrt(float64(lost+gained)) / float64(questions)
		if max(a.SampleCount(), b.SampleCount()) > 1 {
			pair.studentTest(paired)
		}
		pair.Verdict = "noise"
		if *pair.P < significance {
			pair.Verdict = realDifference
		}
	}
	pair.Difference = pair.B - pair.A
	return pair
}

// AgreementOfScores holds a second score of one setup to a first: question by question, or else by their errors.
func AgreementOfScores(first, second judge.Score) judge.Agreement {
	pair := compareScores(first, second)
	found := judge.Agreement{Verdict: judge.NotKnown}
	found.Figures = figure.Format("share", pair.B) + " against " + figure.Format("share", pair.A)
	questions := min(results.OrZero(first.N), results.OrZero(second.N))
	noise := stats.Normal95 * math.Hypot(results.OrZero(first.Margin()), results.OrZero(second.Margin()))
	differs := math.Abs(pair.Difference) > noise
	if pair.N != nil {
		questions = *pair.N
		differs = pair.Verdict == realDifference
	}
	switch {
	case first.IsIncomplete || second.IsIncomplete:
		found.Figures += ", and a score is incomplete"
	case pair.N == nil && (first.Margin() == nil || second.Margin() == nil):
		found.Figures += ", with no standard error"
	case differs:
		found.Verdict = judge.Disagrees
	case questions < judge.FewQuestions:
		found.Figures += ", on too few questions to tell"
	default:
		found.Verdict = judge.Agrees
	}
	if pair.N != nil && (!first.Whole() || !second.Whole()) {
		found.Figures += " (" + figure.Plural(questions, "question") + " in common)"
	}
	return found
}

// AccuracyTable sets the scores of like tasks side by side.
func (c Comparison) AccuracyTable() figure.Table {
	names := figure.Headings(results.TypeString, "Task", "Metric")
	figures := figure.Headings(results.TypeFloat, "A", "B", "Points", "Questions", "A better", "B better", "p")
	verdict := figure.Headings(results.TypeString, "Difference")
	t := figure.Table{Columns: slices.Concat(names, figures, verdict)}
	for _, s := range c.Scores {
		points := fmt.Sprintf("%+.1f", 100*s.Difference)
		scores := []string{s.Task, s.Metric, figure.Format("share", s.A), figure.Format("share", s.B), points}
		test := []string{figure.Dash, figure.Dash, figure.Dash, figure.Dash, figure.Dash}
		if s.P != nil {
			test = []string{figure.Count(*s.N), figure.Count(*s.OnlyA), figure.Count(*s.OnlyB)}
			test = append(test, fmt.Sprintf("%.2g", *s.P), s.Verdict)
		}
		if s.AskedDifferently {
			test[len(test)-1] = "asked differently"
		}
		t.Rows = append(t.Rows, figure.RowOf(append(scores, test...)...))
	}
	return t
}
