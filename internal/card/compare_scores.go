package card

import (
	"fmt"
	"math"
	"slices"

	"infercard/internal/results"
)

// significance is the p-value under which a difference in accuracy is called real.
const significance = 0.05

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
}

// MarshalJSON writes every key.
func (s ScorePair) MarshalJSON() ([]byte, error) { return results.MarshalRow(s), nil }

func (c *Comparison) pairScores(a, b []Score) {
	for _, x := range a {
		i := slices.IndexFunc(b, func(y Score) bool { return y.Subject == "" && y.Task == x.Task && y.Metric == x.Metric })
		if x.Subject != "" || i < 0 || x.Score.Score == nil || b[i].Score.Score == nil {
			continue
		}
		y := b[i]
		var names []string
		for _, d := range differences(x.TaskProtocol, y.TaskProtocol, results.Columns[results.TaskProtocol]()) {
			names = append(names, d.Name)
		}
		if len(names) > 0 {
			c.warnOnce(fmt.Sprintf("%s is not compared, as the runs differ in its %s.", x.Label(), Join(", ", names...)))
			continue
		}
		if x.Headline && x.Sampling != y.Sampling {
			c.Settings = append(c.Settings, Difference{x.Task + " sampling", x.Sampling, y.Sampling})
		}
		pair := compareScores(x, y)
		if pair.N == nil && (x.IsPartial || x.IsIncomplete || y.IsPartial || y.IsIncomplete) {
			c.warnOnce(fmt.Sprintf("The scores of %s (%s) may rest on different questions.", x.Label(), x.Metric))
		}
		c.Scores = append(c.Scores, pair)
	}
}

func (c *Comparison) warnOnce(text string) {
	if !slices.Contains(c.Warnings, text) {
		c.Warnings = append(c.Warnings, text)
	}
}

func compareScores(a, b Score) ScorePair {
	pair := ScorePair{Task: a.Task, Metric: a.Metric, A: *a.Score.Score, B: *b.Score.Score}
	outcomes := map[string]int{}
	if len(a.Verdicts) == len(b.Verdicts) {
		for i := range len(a.Verdicts) {
			outcomes[a.Verdicts[i:i+1]+b.Verdicts[i:i+1]]++
		}
	}
	both, onlyA, onlyB := outcomes["11"], outcomes["10"], outcomes["01"]
	if n := both + onlyA + onlyB + outcomes["00"]; n > 0 {
		pair.A, pair.B = float64(both+onlyA)/float64(n), float64(both+onlyB)/float64(n)
		pair.N, pair.OnlyA, pair.OnlyB, pair.P, pair.Verdict = &n, &onlyA, &onlyB, new(mcNemar(onlyA, onlyB)), "noise"
		if *pair.P < significance {
			pair.Verdict = "real"
		}
	}
	pair.Difference = pair.B - pair.A
	return pair
}

// mcNemar is the exact two-sided chance of so uneven a split, were each disagreement a coin's toss.
func mcNemar(onlyA, onlyB int) float64 {
	n := float64(onlyA + onlyB)
	tail, logChance := 0.0, -n*math.Ln2
	for k := range min(onlyA, onlyB) + 1 {
		tail += math.Exp(logChance)
		logChance += math.Log((n - float64(k)) / float64(k+1))
	}
	return min(1, 2*tail)
}

// AccuracyTable sets the scores of like tasks side by side.
func (c Comparison) AccuracyTable() Table {
	t := Table{Columns: slices.Concat(headings(results.TypeString, "Task", "Metric"),
		headings(results.TypeFloat, "A", "B", "Points", "Questions", "Only A", "Only B", "p"), headings(results.TypeString, "Difference"))}
	for _, s := range c.Scores {
		test := []string{Dash, Dash, Dash, Dash, Dash}
		if s.P != nil {
			test = []string{count(*s.N), count(*s.OnlyA), count(*s.OnlyB), fmt.Sprintf("%.2g", *s.P), s.Verdict}
		}
		scores := []string{s.Task, s.Metric, Format("share", s.A), Format("share", s.B), fmt.Sprintf("%+.1f", 100*s.Difference)}
		t.Rows = append(t.Rows, rowOf(append(scores, test...)...))
	}
	return t
}
