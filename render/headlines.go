package render

import (
	"fmt"
	"slices"
	"strings"

	"infercard/internal/board"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/render/internal/picture"
)

// cardPreview has the figures at the top of the card. A retracted run's are not passed on.
func (s *site) cardPreview(card cardPage) *picture.Preview {
	p := &picture.Preview{
		Site:     s.Title,
		Title:    card.Title(),
		Subtitle: figure.Join(" · ", card.Hardware(), card.Engine(), card.Date(), card.Labels()),
		Marks:    card.Flags(),
	}
	if card.Run.Credit != "" {
		p.Byline = "Measured by " + card.Run.Credit
	}
	if card.Run.Retracted != "" {
		p.Text = "Retracted: " + card.Run.Retracted
		return p
	}

	isEmpty := func(section profileSection) bool { return len(section.Levels) == 0 }
	sections := slices.DeleteFunc(slices.Clone(card.Sections), isEmpty)
	sections = sections[:min(len(sections), picture.MostFigures)]
	for _, section := range sections {
		p.Figures = append(p.Figures, capacityFigure(section))
	}
	for _, score := range card.HeadlineScores() {
		p.Figures = append(p.Figures, scoreFigure(score))
	}
	switch slos := slosOf(sections); len(slos) {
	case 0:
	case 1:
		p.Footer = "SLO: " + slos[0]
	default:
		p.Footer = "Each within its own SLO"
	}
	p.Figures = p.Figures[:min(len(p.Figures), picture.MostFigures)]
	switch {
	case len(p.Figures) > 0:
	case card.HasCalibration():
		p.Text = "A calibration, to predict other workloads from."
	default:
		p.Text = "This run has no headline figures."
	}
	return p
}

func capacityFigure(section profileSection) picture.Figure {
	counts := section.CapacityName()
	if section.Batch != nil {
		counts += fmt.Sprint(" at batch ", *section.Batch)
	}
	f := picture.Figure{Label: section.Name, Value: section.Capacity(), Doubts: section.Doubts}
	f.Notes = []string{counts + ", " + section.StartLabel()}
	// Without a capacity, the card has the figures of a peak outside the SLO.
	if section.AtCapacity() != nil && section.AtBest != "" {
		f.Notes = append(f.Notes, strings.Split(section.AtBest, " · ")...)
	}
	if section.HasOnlyMeans() {
		f.Doubts = figure.Join(", ", "judged on means", f.Doubts)
	}
	if section.Status != results.Complete {
		f.Doubts = figure.Join(", ", section.Status, f.Doubts)
	}
	return f
}

func scoreFigure(score judge.Score) picture.Figure {
	f := picture.Figure{Label: score.Label(), Value: percent(score.Score.Score) + "%", Doubts: score.DoubtsInBrief()}
	if score.Margin() != nil {
		f.Notes = []string{"± " + score.MarginText()}
	}
	if !score.Whole() {
		f.Doubts = figure.Join(", ", score.Coverage(), f.Doubts)
	}
	return f
}

// boardPreview has the first ranked rows.
func (s *site) boardPreview(page boardPage) *picture.Preview {
	p := &picture.Preview{
		Site:     s.Title,
		Title:    "Leaderboard · " + page.Label,
		Subtitle: page.Shape + " · " + figure.Plural(len(page.Rows), "setup") + ", by " + page.RankedBy,
		Footer:   "SLO: " + page.SLO,
	}
	if page.Ranking.Batch {
		p.Footer = "No setup meets the " + p.Footer
	}
	var marks [][]string
	for i, row := range page.Board.Rows[:min(len(page.Rows), picture.MostFigures)] {
		if row.Standing.Rank == 0 {
			break
		}
		value, unit := rankedFigure(page.Board, row)
		p.Figures = append(p.Figures, picture.Figure{
			Label:  row.Standing.Label() + ". " + row.ModelName(),
			Value:  value,
			Notes:  []string{unit, page.Script.Rows[i].Name, loadAt(page.Board, row)},
			Doubts: strings.Join(row.WarningsAt(row.Standing), ", "),
		})
		marks = append(marks, marksOf(row))
	}
	if len(p.Figures) == 0 {
		p.Text = inSentences(page.Answer.Notice, "No setup has a rank.")
	}

	// A mark of every row shown is said once, and the others under their figures.
	p.Marks = sharedByAll(marks)
	for i, own := range marks {
		own = slices.DeleteFunc(own, func(mark string) bool { return slices.Contains(p.Marks, mark) })
		p.Figures[i].Doubts = figure.Join(", ", append(own, p.Figures[i].Doubts)...)
	}
	return p
}

// describeBoard gives the first line of the board's answer.
func describeBoard(p boardPage) string {
	a := p.Answer
	first := a.Lines[0]
	line := first.Model + ": " + figure.Join(" ", first.Name, first.Text, first.Caveat, a.Caveat)
	return inSentences(marksInWords(marksOf(p.Board.Rows[0])), a.Notice, line, "The workload: "+p.Shape)
}

// rankedFigure is the one that the board ranks by or, for a row that lacks it, the row's throughput.
func rankedFigure(b board.Board, row board.Row) (value, unit string) {
	tokens := b.Tokens()
	switch s := row.Standing; {
	case b.By == judge.ByCost && s.Cost > 0:
		return "$" + figure.Dollars(s.Cost), "per 1M " + tokens + " tok"
	case b.By == judge.ByPerGPU && s.PerGPU > 0:
		return figure.Brief(s.PerGPU), tokens + " tok/s per GPU"
	}
	return figure.Brief(row.Standing.TokS), tokens + " tok/s"
}

// loadAt names the load that a row's figures are taken at, with its bounds.
func loadAt(b board.Board, row board.Row) string {
	kind := b.LoadKind()
	if b.Ranking.Batch {
		return "at its peak, outside the SLO"
	}
	capacity := row.Standing.Text(kind.Step, figure.Brief)
	return strings.ToLower(kind.Capacity) + " " + capacity + kind.Sign
}

// marksOf lists what a table says against a row.
func marksOf(row board.Row) []string { return append(row.Flags(), row.Replications.Marks()...) }

func (s *site) postPreview(p *userPage) *picture.Preview {
	date := p.date.Format("2 January 2006")
	return &picture.Preview{Site: s.Title, Title: p.title, Subtitle: date, Text: p.summary, Footer: s.host()}
}
