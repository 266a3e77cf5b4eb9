package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"infercard/internal/card"
	"infercard/internal/results"
	"infercard/render/internal/board"
)

// compared is what comparison.js and compare.js read of a run.
type compared struct {
	ID     string          `json:"id"`
	Title  string          `json:"title"`
	Flags  []string        `json:"flags"`
	Facts  [][2]string     `json:"facts"`
	Curves []comparedCurve `json:"profiles"`
	Scores []comparedScore `json:"scores"`
	// Drift is equal for runs whose greedy.js can be compared, and empty for one that has none.
	Drift   string          `json:"drift"`
	Needles comparedNeedles `json:"needles"`
}

type comparedNeedles struct {
	Answer   string         `json:"answer"`
	Headings []string       `json:"headings"`
	Rows     [][]needleCell `json:"rows"`
}

type needleCell struct {
	Text string   `json:"text"`
	Heat *float64 `json:"heat"`
}

func newComparedNeedles(needles card.Needles) comparedNeedles {
	n := comparedNeedles{Answer: needles.Answer, Headings: []string{}, Rows: [][]needleCell{}}
	for _, column := range needles.Table.Columns {
		n.Headings = append(n.Headings, column.Label)
	}
	for _, row := range needles.Table.Rows {
		var cells []needleCell
		for _, cell := range row.Cells {
			cells = append(cells, needleCell{Text: cell.Text, Heat: cell.Heat})
		}
		n.Rows = append(n.Rows, cells)
	}
	return n
}

// A comparedCurve is a profile's levels at one batch size. Curves of one protocol have the same key.
type comparedCurve struct {
	// Profile is the same for the curves of one profile.
	Profile int    `json:"profile"`
	Key     string `json:"key"`
	Name    string `json:"name"`
	Shape   string `json:"shape"`
	Axis    string `json:"axis"`
	// Capacity and Unit are words for its loads. Open loads need not be whole numbers.
	Capacity string          `json:"capacity"`
	Unit     string          `json:"unit"`
	Open     bool            `json:"open"`
	Pause    string          `json:"pause"`
	Protocol [][2]string     `json:"protocol"`
	Batch    *int            `json:"batch"`
	Levels   []comparedLevel `json:"levels"`
	// Entry has the same levels again, for judging by Limits or by a reader's own on any of Figures.
	Entry     board.Entry        `json:"entry"`
	Limits    map[string]float64 `json:"limits"`
	Figures   []string           `json:"figures"`
	Embedding bool               `json:"embedding"`
}

type comparedLevel struct {
	Load     float64             `json:"load"`
	Figures  map[string]*float64 `json:"figures"`
	Measured card.MeasuredLoad   `json:"measured"`
	Stopped  bool                `json:"stopped"`
}

// A comparedScore is a task's headline score. Scores with the same key were put and graded alike.
type comparedScore struct {
	Key      string      `json:"key"`
	Task     string      `json:"task"`
	Label    string      `json:"label"`
	Score    float64     `json:"score"`
	Text     string      `json:"text"`
	Sampling string      `json:"sampling"`
	Asking   card.Asking `json:"asking"`
	Verdicts string      `json:"verdicts"`
	// With several samples a question, RightCounts takes the place of Verdicts.
	Samples     int    `json:"samples"`
	RightCounts string `json:"rightCounts"`
	// Details are the task's other metrics and its subjects, each with its score.
	Details [][2]string `json:"details"`
}

// A runGroup is one model's runs, as choices. The data of compare.html is a list of them.
type runGroup struct {
	Model string
	Runs  []runChoice
}

type runChoice struct{ ID, Label, Precision string }

// runChoices gives no two runs the same label.
func (s *site) runChoices(runs []*board.Digest) (groups []runGroup) {
	labelOf := func(run *board.Digest) string {
		return card.Join(" · ", run.Title(), run.Subtitle(), engineName(run.Run), s.index.distinctions[run.Setup])
	}
	uses := map[string]int{}
	for _, run := range runs {
		uses[labelOf(run)]++
	}
	byModel := map[string][]runChoice{}
	for _, run := range runs {
		label := labelOf(run)
		if uses[label] > 1 {
			label += " · " + run.Run.RunID
		}
		model := modelName(run.Run)
		byModel[model] = append(byModel[model], runChoice{ID: run.Run.RunID, Label: label, Precision: run.Precision()})
	}
	for _, model := range slices.Sorted(maps.Keys(byModel)) {
		choices := byModel[model]
		slices.SortFunc(choices, func(a, b runChoice) int { return cmp.Compare(a.Label, b.Label) })
		groups = append(groups, runGroup{Model: model, Runs: choices})
	}
	return groups
}

func (s *site) writeCompare(runs []*board.Digest) error {
	return s.writePage("compare.html", page{
		Path:        "compare.html",
		Title:       "Compare",
		Description: "Any two runs side by side: settings, curves, and whether an accuracy gap is real.",
		HasCharts:   true,
		Scripts:     strings.Fields("judge runs paired drift breakeven comparison verdict picker compare"),
		Data:        s.runChoices(runs),
	})
}

// writeCompared writes a classic script, since a page opened from disk may not fetch JSON.
func (s *site) writeCompared(c card.Card, digest *board.Digest) error {
	run := newCompared(c, digest)
	run.Title = card.Join(" · ", run.Title, s.index.distinctions[digest.Setup])
	encoded, err := json.Marshal(run)
	if err != nil {
		return err
	}
	source := fmt.Appendf(nil, "comparedRuns.set(%q, %s);\n", run.ID, encoded)
	return errors.Join(s.out.write(runFolder(c.Run)+"compare.js", source), s.writeGreedy(c))
}

// writeGreedy writes the drift task's replies apart, since they are large and few readers need them.
func (s *site) writeGreedy(c card.Card) error {
	if c.DriftKey() == "" {
		return nil
	}
	encoded, err := json.Marshal(c.Greedy)
	if err != nil {
		return err
	}
	// As text to parse, a token such as __proto__ stays a key like any other.
	quoted, _ := json.Marshal(string(encoded))
	source := fmt.Appendf(nil, "greedyReplies.set(%q, JSON.parse(%s));\n", c.Run.RunID, quoted)
	return s.out.write(runFolder(c.Run)+"greedy.js", source)
}

// newCompared leaves no list nil, which the scripts would read as null.
func newCompared(c card.Card, digest *board.Digest) compared {
	run := compared{
		ID:     c.Run.RunID,
		Title:  card.Join(" · ", c.Title(), c.Hardware(), c.Labels(), c.Date()),
		Flags:  append([]string{}, c.Flags()...),
		Facts:  [][2]string{},
		Curves: []comparedCurve{},
		Scores: []comparedScore{},

		Drift:   c.DriftKey(),
		Needles: newComparedNeedles(c.Needles()),
	}
	choices := card.Choices(c.Run)
	for _, name := range slices.Sorted(maps.Keys(choices)) {
		run.Facts = append(run.Facts, [2]string{name, card.SettingText(choices[name])})
	}
	for i, p := range c.Profiles {
		for _, series := range p.Series() {
			curve := newComparedCurve(p, series)
			curve.Profile = i
			curve.Entry, curve.Figures = digest.Alone(digest.Results[len(run.Curves)])
			run.Curves = append(run.Curves, curve)
		}
	}
	for _, score := range c.HeadlineScores() {
		run.Scores = append(run.Scores, newComparedScore(score, c.Scores))
	}
	return run
}

func newComparedCurve(p card.Profile, series []card.Level) comparedCurve {
	batch := series[0].Batch
	kind := card.LoadKindOf(p.Protocol)
	curve := comparedCurve{
		Key:   results.Checksum(results.Identity(p.Protocol))[:12],
		Name:  p.Name,
		Shape: shape(p.Protocol, results.OrZero(batch)),
		Batch: batch,

		Axis:     kind.Axis,
		Capacity: p.CapacityName(),
		Unit:     kind.Unit,
		Open:     p.IsOpen(),
		Pause:    p.Pause,

		Limits:    board.Milliseconds(p.Limits),
		Embedding: p.IsEmbedding(),
	}
	for _, column := range results.Columns[results.Protocol]() {
		text := card.SettingText(column.Value(p.Protocol))
		curve.Protocol = append(curve.Protocol, [2]string{column.Name, text})
	}
	for _, level := range series {
		curve.Levels = append(curve.Levels, newComparedLevel(level))
	}
	return curve
}

func newComparedLevel(l card.Level) comparedLevel {
	return comparedLevel{
		Load:     l.Level.Load().Amount,
		Measured: l.MeasuredLoad(),
		Stopped:  l.Stopped != "",
		Figures: map[string]*float64{
			"output_tok_s": l.OutputTokS,
			"inputs_s":     l.InputsS,
			"cached_share": l.CachedShare,
			"ttft_p99_ms":  l.TTFT.P99,
			"itl_p50_ms":   l.ITL.P50,
			"e2e_p99_ms":   l.E2E.P99,
		},
	}
}

func scoreDetails(headline card.Score, all []card.Score) [][2]string {
	details := [][2]string{}
	if headline.IsBy(results.NeedleScorer) { // its subjects are the heat map
		return details
	}
	for _, s := range all {
		if s.Task == headline.Task && !s.Headline && s.Score.Score != nil {
			details = append(details, [2]string{cmp.Or(s.Subject, s.Metric), percent(s.Score.Score) + "%"})
		}
	}
	return details
}

func newComparedScore(score card.Score, all []card.Score) comparedScore {
	text := percent(score.Score.Score) + "%"
	if score.PassAtK != nil {
		text += fmt.Sprintf(" avg@%[1]d, %[2]s%% pass@%[1]d", score.SampleCount(), percent(score.PassAtK))
	}
	if score.IsPartial {
		text += ", " + score.Coverage()
	}
	protocolAndMetric := append(results.Identity(score.TaskProtocol), score.Metric...)
	return comparedScore{
		Key:      results.Checksum(protocolAndMetric)[:12],
		Task:     score.Task,
		Label:    score.Label(),
		Score:    *score.Score.Score,
		Text:     text,
		Sampling: score.Sampling,
		Asking:   card.AskingOfScore(score.Score),
		Verdicts: score.Verdicts,

		Samples:     score.SampleCount(),
		RightCounts: score.RightCounts,
		Details:     scoreDetails(score, all),
	}
}
