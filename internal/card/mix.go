package card

import (
	"slices"
	"strings"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// MixInWords names each class with its share, and has describe say what its requests are.
func MixInWords(mix results.Protocol, describe func(results.Protocol) string) string {
	var classes []string
	for _, part := range mix.Parts() {
		requests := figure.Join("; ", describe(part.Protocol), part.Changes)
		classes = append(classes, figure.Format("share", part.Share)+" "+part.Name+" ("+requests+")")
	}
	return strings.Join(classes, " + ")
}

// ByClassTitle heads that table.
const ByClassTitle = "By class, each under its own SLO"

// ByClass has a row for each class at each load. It has none unless the profile is a mix.
func (p Profile) ByClass() (t figure.Table) {
	if !p.IsMix() {
		return t
	}
	load := results.ColumnNamed[judge.Level](p.LoadKind().Column)
	ofClass := []string{"name", "requests", "failed"}
	if p.LoadKind() == results.PeopleLoad {
		ofClass = slices.Insert(ofClass, 1, "people")
	}
	classColumns := results.ColumnsNamed[judge.Class](ofClass...)
	latencies := []string{"ttft_p50_ms", "ttft_p99_ms", "itl_p50_ms", "tpot_p99_ms", "e2e_p99_ms"}
	for _, limit := range p.Limits { // so that each verdict has its figure
		if _, name := results.SplitClass(limit.Figure); !slices.Contains(latencies, name+"_ms") {
			latencies = append(latencies, name+"_ms")
		}
	}
	figures := results.ColumnsNamed[judge.Level](append(latencies, "request_s", "output_tok_s", "slo")...)
	t.Columns = slices.Concat([]results.Column{load}, classColumns, figures)
	for i := range p.Levels {
		level := &p.Levels[i]
		for _, class := range level.Classes {
			row := figure.RowOf(figure.Text(load, level))
			for _, column := range classColumns {
				row.Cells = append(row.Cells, figure.Cell{Text: figure.Text(column, &class)})
			}
			for _, column := range figures {
				row.Cells = append(row.Cells, levelCell(&class.Level, column))
			}
			t.Rows = append(t.Rows, row)
		}
	}
	return t
}

// classFootnotes name the classes that keep a level from passing in ways that its own columns do not show.
func classFootnotes(l judge.Level) (texts []string) {
	for _, class := range l.Classes {
		switch {
		case class.Requests != nil && *class.Requests == 0 && l.Stopped == "":
			texts = append(texts, "No request of "+class.Name+" fell in the window; measure a longer level.")
		case class.Level.Failing():
			texts = append(texts, "Over 1% of the requests of "+class.Name+" failed, which fails any SLO.")
		}
	}
	return texts
}
