package card

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"infercard/internal/results"
)

// significance is the p-value under which a difference in accuracy is called real.
const significance = 0.05

const realDifference = "real"

// A ScorePair is one metric of a task, over the questions that both runs graded.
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
}

// MarshalJSON writes every key.
func (s ScorePair) MarshalJSON() ([]byte, error) { return results.MarshalRow(s), nil }

// pairScores compares the whole-task scores that both runs have.
func (c *Comparison) pairScores(a, b []Score) {
	for _, ofA := range a {
		if ofA.Subject != "" || ofA.Score.Score == nil {
			continue
		}
		i := slices.IndexFunc(b, func(ofB Score) bool {
			return ofB.Subject == "" && ofB.Task == ofA.Task && ofB.Metric == ofA.Metric
		})
		if i >= 0 && b[i].Score.Score != nil {
			c.addScores(ofA, b[i])
		}
	}
}

func (c *Comparison) addScores(a, b Score) {
	var unlike []string
	for _, d := range differences(a.TaskProtocol, b.TaskProtocol) {
		unlike = append(unlike, d.Name)
	}
	if len(unlike) > 0 {
		c.warnOnce(fmt.Sprintf("%s is not compared, as the runs differ in its %s.", a.Label(), Join(", ", unlike...)))
		return
	}
	pair := compareScores(a, b)
	askingA := AskingOfScore(a.Score)
	askingB := AskingOfScore(b.Score)
	pair.AskedDifferently = !maps.Equal(askingA, askingB)
	if pair.AskedDifferently {
		const warning = "%s was asked differently: A with %s, and B with %s. A gap may come from that alone."
		c.warnOnce(fmt.Sprintf(warning, a.Label(), askingA.Unlike(askingB), askingB.Unlike(askingA)))
	}
	if pair.AskedDifferently && a.Headline {
		c.Settings = append(c.Settings, Difference{Name: a.Task + " sampling", A: a.Sampling, B: b.Sampling})
	}
	lacksQuestions := a.IsPartial || a.IsIncomplete || b.IsPartial || b.IsIncomplete
	if pair.N == nil && lacksQuestions {
		c.warnOnce(fmt.Sprintf("The scores of %s (%s) may rest on different questions.", a.Label(), a.Metric))
	}
	c.Scores = append(c.Scores, pair)
}

func (c *Comparison) warnOnce(text string) {
	if !slices.Contains(c.Warnings, text) {
		c.Warnings = append(c.Warnings, text)
	}
}

// rightAnswers counts the questions that both runs graded, by who got them right.
type rightAnswers struct{ both, onlyA, onlyB, neither int }

// countRightAnswers takes a mark for each question. Lists of different lengths are not of the same questions.
func countRightAnswers(verdictsA, verdictsB string) (right rightAnswers) {
	if len(verdictsA) != len(verdictsB) {
		return right
	}
	for i := range len(verdictsA) {
		switch verdictsA[i:i+1] + verdictsB[i:i+1] {
		case "11":
			right.both++
		case "10":
			right.onlyA++
		case "01":
			right.onlyB++
		case "00":
			right.neither++
		}
	}
	return right
}

func compareScores(a, b Score) ScorePair {
	pair := ScorePair{Task: a.Task, Metric: a.Metric, A: *a.Score.Score, B: *b.Score.Score}
	pair.label = a.Label()
	pair.isHeadline = a.Headline
	right := countRightAnswers(a.Verdicts, b.Verdicts)
	questions := right.both + right.onlyA + right.onlyB + right.neither
	if questions > 0 {
		pair.A = float64(right.both+right.onlyA) / float64(questions)
		pair.B = float64(right.both+right.onlyB) / float64(questions)
		pair.N = &questions
		pair.OnlyA = &right.onlyA
		pair.OnlyB = &right.onlyB
		pair.P = new(mcNemar(right.onlyA, right.onlyB))
		pair.Verdict = "noise"
		if *pair.P < significance {
			pair.Verdict = realDifference
		}
	}
	pair.Difference = pair.B - pair.A
	return pair
}

// mcNemar is the exact two-sided chance of so uneven a split, were each disagreement a coin's toss.
func mcNemar(onlyA, onlyB int) float64 {
	tosses := float64(onlyA + onlyB)
	logChance := -tosses * math.Ln2 // of no heads; the chance itself would underflow
	var tail float64
	for heads := range min(onlyA, onlyB) + 1 {
		tail += math.Exp(logChance)
		logChance += math.Log((tosses - float64(heads)) / float64(heads+1))
	}
	return min(1, 2*tail)
}

// AccuracyTable sets the scores of like tasks side by side.
func (c Comparison) AccuracyTable() Table {
	names := headings(results.TypeString, "Task", "Metric")
	figures := headings(results.TypeFloat, "A", "B", "Points", "Questions", "Only A", "Only B", "p")
	verdict := headings(results.TypeString, "Difference")
	t := Table{Columns: slices.Concat(names, figures, verdict)}
	for _, s := range c.Scores {
		points := fmt.Sprintf("%+.1f", 100*s.Difference)
		scores := []string{s.Task, s.Metric, Format("share", s.A), Format("share", s.B), points}
		test := []string{Dash, Dash, Dash, Dash, Dash}
		if s.P != nil {
			test = []string{count(*s.N), count(*s.OnlyA), count(*s.OnlyB), fmt.Sprintf("%.2g", *s.P), s.Verdict}
		}
		if s.AskedDifferently {
			test[len(test)-1] = "asked differently"
		}
		t.Rows = append(t.Rows, rowOf(append(scores, test...)...))
	}
	return t
}
