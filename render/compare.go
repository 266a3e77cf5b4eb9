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

// compared is what compare.js reads of a run. Profiles and scores with equal keys are comparable.
type compared struct {
	ID       string            `json:"id"`
	Title    string            `json:"title"`
	Flags    []string          `json:"flags"`
	Colour   int               `json:"colour"`
	Facts    [][2]string       `json:"facts"`
	Profiles []comparedProfile `json:"profiles"`
	Scores   []comparedScore   `json:"scores"`
}

type comparedProfile struct {
	Key    string          `json:"key"`
	Name   string          `json:"name"`
	Shape  string          `json:"shape"`
	Axis   string          `json:"axis"`
	Levels []comparedLevel `json:"levels"`
}

type comparedLevel struct {
	Load    float64             `json:"load"`
	Verdict string              `json:"verdict"`
	Figures map[string]*float64 `json:"figures"`
}

type comparedScore struct {
	Key      string  `json:"key"`
	Task     string  `json:"task"`
	Label    string  `json:"label"`
	Score    float64 `json:"score"`
	Text     string  `json:"text"`
	Verdicts string  `json:"verdicts"`
}

func (s *site) writeCompare(runs []*board.Run) error {
	choices := make([]link, len(runs))
	for i, run := range runs {
		choices[i] = link{card.Join(" · ", run.Title(), run.Subtitle(), s.index.distinction(run.Run)), run.Run.RunID}
	}
	slices.SortStableFunc(choices, func(a, b link) int { return cmp.Compare(a.Text, b.Text) })
	return s.writePage("compare.html", page{
		Path: "compare.html", Title: "Compare", Description: "Any two runs side by side: settings, curves, and whether an accuracy gap is real.",
		HasCharts: true, Scripts: []string{"format", "view", "judge", "compare"}, Data: choices,
	})
}

// writeCompared writes a classic script, since a page opened from disk may not fetch JSON.
func (s *site) writeCompared(c card.Card) error {
	run := compared{
		ID: c.Run.RunID, Title: card.Join(" · ", c.Title(), c.Hardware(), c.Date()), Flags: append([]string{}, c.Flags()...),
		Colour: s.index.colour[c.Run.Key()], Profiles: []comparedProfile{}, Scores: []comparedScore{},
	}
	choices := card.Choices(c.Run)
	for _, name := range slices.Sorted(maps.Keys(choices)) {
		run.Facts = append(run.Facts, [2]string{name, fmt.Sprint(choices[name])})
	}
	for _, p := range c.Profiles {
		run.Profiles = append(run.Profiles, curvesOf(p)...)
	}
	for _, score := range c.HeadlineScores() {
		text := percent(score.Score.Score) + "%"
		if score.IsPartial {
			text += ", " + score.Coverage()
		}
		run.Scores = append(run.Scores, comparedScore{taskID(board.Task{Score: score}), score.Task, score.Label(), *score.Score.Score, text, score.Verdicts})
	}
	encoded, err := json.Marshal(run)
	if err != nil {
		return err
	}
	return s.out.write(runFolder(c.Run)+"compare.js", fmt.Appendf(nil, "comparedRuns.set(%q, %s);\n", run.ID, encoded))
}

// curvesOf gives a curve for each batch size.
func curvesOf(p card.Profile) (curves []comparedProfile) {
	axis := map[bool]string{false: "Users", true: "Requests a second"}[p.IsOpen()]
	for _, series := range p.Series() {
		batch := results.OrZero(series[0].Batch)
		curve := comparedProfile{Key: fmt.Sprint(results.Checksum(results.MarshalRow(p.Protocol))[:12], batch), Name: p.Name, Shape: shape(p.Protocol, batch), Axis: axis}
		for _, l := range series {
			curve.Levels = append(curve.Levels, comparedLevel{summary.LoadOf(l.Level).Amount(), l.Verdict, map[string]*float64{
				"output_tok_s": l.OutputTokS, "inputs_s": l.InputsS, "ttft_p99_ms": l.TTFT.P99, "itl_p50_ms": l.ITL.P50, "e2e_p99_ms": l.E2E.P99,
			}})
		}
		curves = append(curves, curve)
	}
	return curves
}
