package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"infercard/internal/card"
	"infercard/internal/results"
	"infercard/internal/summary"
	"infercard/render/internal/board"
)

// compared is what comparison.js and compare.js read of a run.
type compared struct {
	ID     string          `json:"id"`
	Title  string          `json:"title"`
	Flags  []string        `json:"flags"`
	Colour int             `json:"colour"`
	Facts  [][2]string     `json:"facts"`
	Curves []comparedCurve `json:"profiles"`
	Scores []comparedScore `json:"scores"`
}

// A comparedCurve is a profile's levels at one batch size. Curves of one protocol have the same key.
type comparedCurve struct {
	// Profile is the same for the curves of one profile.
	Profile  int             `json:"profile"`
	Key      string          `json:"key"`
	Name     string          `json:"name"`
	Shape    string          `json:"shape"`
	Axis     string          `json:"axis"`
	Protocol [][2]string     `json:"protocol"`
	Batch    *int            `json:"batch"`
	Levels   []comparedLevel `json:"levels"`
}

type comparedLevel struct {
	Load     float64             `json:"load"`
	Users    *int                `json:"users"`
	Rate     *float64            `json:"rate"`
	Verdict  string              `json:"verdict"`
	Figures  map[string]*float64 `json:"figures"`
	Measured card.MeasuredLoad   `json:"measured"`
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
}

func (s *site) writeCompare(runs []*board.Digest) error {
	choices := make([]link, len(runs))
	for i, run := range runs {
		text := card.Join(" · ", run.Title(), run.Subtitle(), s.index.distinction(run.Run))
		choices[i] = link{Text: text, Path: run.Run.RunID}
	}
	slices.SortStableFunc(choices, func(a, b link) int { return cmp.Compare(a.Text, b.Text) })
	return s.writePage("compare.html", page{
		Path:        "compare.html",
		Title:       "Compare",
		Description: "Any two runs side by side: settings, curves, and whether an accuracy gap is real.",
		HasCharts:   true,
		Scripts:     []string{"format", "view", "comparison", "compare"},
		Data:        choices,
	})
}

// writeCompared writes a classic script, since a page opened from disk may not fetch JSON.
func (s *site) writeCompared(c card.Card) error {
	run := newCompared(c)
	run.Colour = s.index.colour[c.Run.Key()]
	encoded, err := json.Marshal(run)
	if err != nil {
		return err
	}
	source := fmt.Appendf(nil, "comparedRuns.set(%q, %s);\n", run.ID, encoded)
	return s.out.write(runFolder(c.Run)+"compare.js", source)
}

// newCompared leaves no list nil, which the scripts would read as null.
func newCompared(c card.Card) compared {
	run := compared{
		ID:     c.Run.RunID,
		Title:  card.Join(" · ", c.Title(), c.Hardware(), c.Labels(), c.Date()),
		Flags:  append([]string{}, c.Flags()...),
		Facts:  [][2]string{},
		Curves: []comparedCurve{},
		Scores: []comparedScore{},
	}
	choices := card.Choices(c.Run)
	for _, name := range slices.Sorted(maps.Keys(choices)) {
		run.Facts = append(run.Facts, [2]string{name, card.SettingText(choices[name])})
	}
	for i, p := range c.Profiles {
		for _, series := range p.Series() {
			curve := newComparedCurve(p, series)
			curve.Profile = i
			run.Curves = append(run.Curves, curve)
		}
	}
	for _, score := range c.HeadlineScores() {
		run.Scores = append(run.Scores, newComparedScore(score))
	}
	return run
}

func newComparedCurve(p card.Profile, series []card.Level) comparedCurve {
	batch := series[0].Batch
	curve := comparedCurve{
		Key:   results.Checksum(results.MarshalRow(p.Protocol))[:12],
		Name:  p.Name,
		Shape: shape(p.Protocol, results.OrZero(batch)),
		Axis:  "Users",
		Batch: batch,
	}
	if p.IsOpen() {
		curve.Axis = "Requests a second"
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
		Load:     summary.LoadOf(l.Level).Amount(),
		Users:    l.Users,
		Rate:     l.Rate,
		Verdict:  l.Verdict,
		Measured: l.MeasuredLoad(),
		Figures: map[string]*float64{
			"output_tok_s": l.OutputTokS,
			"inputs_s":     l.InputsS,
			"ttft_p99_ms":  l.TTFT.P99,
			"itl_p50_ms":   l.ITL.P50,
			"e2e_p99_ms":   l.E2E.P99,
		},
	}
}

func newComparedScore(score card.Score) comparedScore {
	text := percent(score.Score.Score) + "%"
	if score.IsPartial {
		text += ", " + score.Coverage()
	}
	protocolAndMetric := append(results.MarshalRow(score.TaskProtocol), score.Metric...)
	return comparedScore{
		Key:      results.Checksum(protocolAndMetric)[:12],
		Task:     score.Task,
		Label:    score.Label(),
		Score:    *score.Score.Score,
		Text:     text,
		Sampling: score.Sampling,
		Asking:   card.AskingOfScore(score.Score),
		Verdicts: score.Verdicts,
	}
}
