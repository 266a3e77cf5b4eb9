package render

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"infercard/internal/card"
	"infercard/internal/results"
	"infercard/render/internal/board"
)

// A placedBoard is a board with its address. The first is also the site's front page.
type placedBoard struct {
	board.Board
	Label, Path, CSV string
}

// placeBoards names a board by its profile and a digest of its workload, so that its address never moves.
func placeBoards(boards []board.Board) (placed []placedBoard) {
	for _, b := range boards {
		stem := "boards/" + results.Slug(b.Name) + "-" + results.Checksum(results.MarshalRow(b.Workload))[:6]
		label := b.Name
		if b.Batch > 0 {
			label += fmt.Sprint(" × ", b.Batch)
		}
		if b.IsOpen() {
			label += " · " + b.Arrivals
		} else if b.Start != results.Steady && b.Start != "" {
			label += " · " + b.Start
		}
		if b.Simulated {
			label += " · simulated"
		}
		if slices.ContainsFunc(placed, func(other placedBoard) bool { return other.Label == label }) {
			label += " · " + shape(b.Protocol, 0)
		}
		placed = append(placed, placedBoard{b, label, stem + ".html", stem + ".csv"})
	}
	return placed
}

// boardPage is the data of leaderboard.html.
type boardPage struct {
	placedBoard
	Shape, SLO, RankedBy string
	Priced               bool
	Tabs, Tasks          []link
	Filters              []filter
	Limits, Prices       []field
	Columns              []column
	Rows                 []setupRow
	Script               boardScript
	Intro                template.HTML
}

type filter struct {
	Name, Label string
	Values      []string
}

type field struct{ Name, Label, Value string }

// A column's name is the one that board.js knows it by.
type column struct{ Name, Label, Unit, Doc, Class string }

// IsTask marks the unit that names a task, and so follows the reader's choice of one.
func (p boardPage) IsTask(unit string) bool { return len(p.Tasks) > 0 && unit == p.Tasks[0].Text }

// boardScript is what board.js reads.
type boardScript struct {
	Rows     []scriptRow       `json:"rows"`
	Rates    bool              `json:"rates"`
	Tokens   string            `json:"tokens"`
	RankedBy map[string]string `json:"rankedBy"`
}

type scriptRow struct {
	board.Entry
	Title     string            `json:"title"`
	Href      string            `json:"href"`
	Colour    int               `json:"colour"`
	Facets    map[string]string `json:"facets"`
	PriceNote string            `json:"priceNote"`
	Scores    map[string]cited  `json:"scores"`
}

func (s *site) writeBoards(boards []placedBoard, tasks []board.Task) error {
	const description = "Measured capacity, cost and accuracy of language models on given hardware."
	if len(boards) == 0 {
		return s.writePage("empty.html", page{Path: "index.html", Description: description, Data: s.notes["index.html"].html})
	}
	var tabs []link
	for _, b := range boards {
		tabs = append(tabs, link{b.Label, b.Path})
	}
	return inParallel(len(boards), func(i int) error {
		view := s.newBoardPage(boards[i], tasks)
		view.Tabs = tabs
		p := page{
			Path: view.Path, Title: view.Label, Description: fmt.Sprintf("%d setups ranked by %s: %s.", len(view.Rows), view.RankedBy, view.Shape),
			HasCharts: true, Scripts: []string{"format", "view", "judge", "pareto", "board"}, Data: view,
		}
		err := errors.Join(s.writePage("leaderboard.html", p), s.out.write(view.CSV, view.csv()))
		if i > 0 || err != nil {
			return err
		}
		view.Intro = s.notes["index.html"].html
		p.Path, p.Title, p.Description, p.Data = "index.html", "", description, view
		return s.writePage("leaderboard.html", p)
	})
}

func (s *site) newBoardPage(b placedBoard, tasks []board.Task) boardPage {
	tokens := map[bool]string{false: "output", true: "input"}[b.IsEmbedding()]
	p := boardPage{placedBoard: b, Shape: shape(b.Protocol, b.Batch), SLO: card.DescribeSLO(b.Limits), Script: boardScript{
		Rates: b.IsOpen(), Tokens: tokens,
		RankedBy: map[string]string{board.ByCost: "cost", board.ByPerGPU: "throughput per GPU", board.ByTokS: "throughput"},
	}}
	p.RankedBy = p.Script.RankedBy[b.By]
	for _, row := range b.Rows {
		shown := s.rowFor(row.Run, row.Result.Anchor)
		p.Rows, p.Script.Rows = append(p.Rows, shown), append(p.Script.Rows, newScriptRow(row, shown))
		p.Priced = p.Priced || row.Price > 0
	}
	for _, task := range tasks {
		id, offered := taskID(task), false
		for i, row := range b.Rows {
			if score, ok := cite(task, row.Run); ok {
				p.Script.Rows[i].Scores[id], offered = score, true
			}
		}
		if offered {
			p.Tasks = append(p.Tasks, link{task.Label(), id})
		}
	}
	p.addControls()
	p.addColumns(tokens)
	for i, row := range b.Rows {
		shown := &p.Rows[i]
		if shown.Rank = rank(row.Standing.Rank, row.Standing.Tied); !row.Complete {
			shown.Flags = append(shown.Flags, "profile "+row.Result.Status)
		}
		if row.Older > 0 {
			shown.Detail += fmt.Sprintf(" · %d older", row.Older)
		}
		cells := p.cells(row.Standing, p.Script.Rows[i])
		for _, c := range p.Columns {
			shown.Cells = append(shown.Cells, cell{cells[c.Name].Text, cells[c.Name].Note, c.Class})
		}
	}
	return p
}

func newScriptRow(row board.Row, shown setupRow) scriptRow {
	run := row.Run.Run
	var spot string
	if run.Spot != nil && run.PricePerHour != nil {
		spot = map[bool]string{true: "spot", false: "on demand"}[*run.Spot]
	}
	script := scriptRow{
		Entry: row.Entry, Title: shown.Title, Href: shown.Href, Colour: shown.Colour, Scores: map[string]cited{},
		Facets: map[string]string{
			"model": modelName(run), "hardware": hardwareName(run), "gpus": figure(row.GPUs),
			"precision": cmp.Or(strings.ToUpper(run.Precision), card.Dash), "engine": cmp.Or(card.Card{Run: results.Run{Setup: run.Setup}}.Engine(), card.Dash),
		},
	}
	if run.PricePerHour != nil {
		script.PriceNote = card.Join(", ", spot, cmp.Or(run.PriceDate, "undated"))
	}
	return script
}
