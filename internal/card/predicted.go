package card

import (
	"fmt"
	"slices"
	"strings"

	"infercard/internal/diagnose"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/predict"
	"infercard/internal/results"
)

// Predicted is the card of some questions' answers. No run stands behind it, but the one that the model was fitted to.
func Predicted(model *predict.Model, questions []predict.Question, engine diagnose.Engine) (Card, error) {
	stored := results.Stored{Run: model.Run()}
	if stored.Run.Source == results.Simulated {
		stored.Run.Note = "that run is of the simulator, and says nothing about any real model or hardware."
	}
	stored.Run.Source = results.Predicted
	stored.Run.Status, stored.Run.Error = results.Complete, ""
	stored.Run.Profiles, stored.Run.Checksums = nil, nil
	var answers []predict.Answer
	for _, q := range questions {
		answer, err := model.Answer(q)
		if err != nil {
			return Card{}, fmt.Errorf("%s: %w", q.Profile, err)
		}
		answers = append(answers, answer)
		note := results.ProfileNote{Name: q.Profile, Protocol: q.Protocol, Window: q.Window}
		note.SLO, note.Status = q.Limits.String(), results.Complete
		stored.Run.Profiles = append(stored.Run.Profiles, note)
		for _, level := range answer.Levels {
			stored.Levels = append(stored.Levels, level.Level)
		}
	}
	c := Of(stored, judge.Terms{}, engine)
	c.Machine = new(model.Machine())
	for i, answer := range answers {
		c.Explained[i].addIntervals(answer)
	}
	return c, nil
}

const beyondNote = "From %s, this needs more KV cache or slots than the run showed the server to have. " +
	"The figures assume that it has them, and the intervals allow that it may not."

func (p *Profile) addIntervals(answer predict.Answer) {
	p.predicted = " (predicted)"
	if answer.IsSearched {
		p.predicted = " (predicted, " + span("", answer.Capacity) + ")"
	}
	p.setInterval(&answer.Capacity)
	for i, level := range answer.Levels {
		p.Rows[i].Interval = level.Intervals()
		p.Rows[i].Unchecked = level.Unchecked
	}
	// Notes and findings speak of what a server did. Only the limit that breaks holds for a model too.
	p.Notes = nil
	limit := p.Answer.Limit
	p.Diagnosis = diagnose.Diagnosis{}
	if p.Best.Capacity.FirstFail > 0 {
		p.Answer.Limit = limit
	}
	if i := slices.IndexFunc(answer.Levels, func(l predict.Prediction) bool { return l.Beyond }); i >= 0 {
		p.Notes = []string{fmt.Sprintf(beyondNote, p.Levels[i].Name())}
	}
}

func span(unit string, interval [2]float64) string {
	return figure.Format(unit, interval[0]) + " to " + figure.Format(unit, interval[1])
}

// IntervalsTitle heads a prediction's intervals.
const IntervalsTitle = "Where the true figures should lie, 9 times in 10"

// Intervals has those of the figures that the SLO and the cost rest on. It has no rows for a measured profile.
func (p Profile) Intervals() (t figure.Table) {
	columns := p.JudgedColumns()
	for _, column := range results.ColumnsNamed[judge.Level]("tpot_mean_ms", "e2e_p99_ms", "output_tok_s") {
		if !slices.ContainsFunc(columns, func(c results.Column) bool { return c.Name == column.Name }) {
			columns = append(columns, column)
		}
	}
	load := results.ColumnNamed[judge.Level](p.LoadKind().Column)
	t.Columns = append([]results.Column{load}, columns...)
	for _, level := range p.Rows {
		if level.Interval == nil {
			continue
		}
		texts := []string{figure.Text(load, &level.Level)}
		for _, column := range columns {
			text := figure.Dash
			if interval, has := level.Interval[column.Name]; has {
				text = span(column.Unit, interval)
			}
			texts = append(texts, text)
		}
		t.Rows = append(t.Rows, figure.RowOf(texts...))
	}
	return t
}

// uncheckedFootnote names those of the columns that the run never measured, or is empty.
func (l Level) uncheckedFootnote(columns []results.Column) string {
	var labels []string
	for _, column := range columns {
		if slices.Contains(l.Unchecked, column.Name) {
			labels = append(labels, column.Label)
		}
	}
	if labels == nil {
		return ""
	}
	const footnote = "unchecked: the run never measured %s, so the model's error there is not known."
	return fmt.Sprintf(footnote, strings.Join(labels, ", "))
}
