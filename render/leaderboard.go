package render

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"infercard/internal/board"
	"infercard/internal/card"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// A placedBoard is a board with its address.
type placedBoard struct {
	board.Board
	Label, Path, CSV string
}

func placeBoards(boards []board.Board) (placed []placedBoard) {
	for _, b := range boards {
		stem := "boards/" + b.ID()
		label := boardLabel(b)
		isTaken := slices.ContainsFunc(placed, func(other placedBoard) bool { return other.Label == label })
		if isTaken {
			label += " · " + shape(b.Protocol, 0)
		}
		placed = append(placed, placedBoard{Board: b, Label: label, Path: stem + ".html", CSV: stem + ".csv"})
	}
	return placed
}

func boardLabel(b board.Board) string {
	label := b.Name
	if b.Workload.Batch > 0 {
		label += fmt.Sprint(" × ", b.Workload.Batch)
	}
	switch {
	case b.LoadKind() == results.PeopleLoad:
		label += " · " + card.StartLabel(b.Protocol)
	case b.LoadKind().Open:
		label += " · " + b.Arrivals
	case b.Start != results.Steady && b.Start != "":
		label += " · " + b.Start
	}
	if b.LeftOut > 0 {
		label += " · " + figure.Brief(b.LeftOut) + "% left out"
	}
	if b.Simulated {
		label += " · simulated"
	}
	return label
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
	Answer               answer
	BreakEvens           []string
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

// HeadroomPercent is the default that the field shows.
func (boardPage) HeadroomPercent() string { return figure.Brief(100 * judge.DefaultHeadroom) }

// boardScript is what board.js reads.
type boardScript struct {
	Rows []scriptRow `json:"rows"`
	// Step is that of the kind of load.
	Step float64 `json:"step"`
	// LoadWords follow a capacity in a sentence, where it is no plain count of users.
	LoadWords string            `json:"loadWords"`
	Tokens    string            `json:"tokens"`
	RankedBy  map[string]string `json:"rankedBy"`
	// Limits are the board's own, and Figures those that a reader can put one on.
	Limits   map[string]float64 `json:"limits"`
	Figures  []string           `json:"figures"`
	StandIns slo.StandIns       `json:"standIns"`
}

type scriptRow struct {
	judge.Entry
	Title  string   `json:"title"`
	Detail string   `json:"detail"`
	Flags  []string `json:"flags,omitempty"`
	// Model and Name are the row's subject and its setup in a sentence.
	Model string `json:"model"`
	Name  string `json:"name"`
	// Caveats hold under any terms.
	Caveats   []string          `json:"caveats,omitempty"`
	Href      string            `json:"href"`
	Colour    int               `json:"colour"`
	Facets    map[string]string `json:"facets"`
	PriceNote string            `json:"priceNote"`
	Scores    map[string]cited  `json:"scores"`
	// Credits are the last fields of the row in a board's CSV.
	Credits []string `json:"credits,omitempty"`
}

// boardsPath shows the first board, whichever that is.
const boardsPath = "boards/index.html"

func (s *site) writeBoards() error {
	if len(s.boards) == 0 {
		return s.writePage("empty.html", page{Path: boardsPath, Description: frontPageDescription})
	}
	var tabs []link
	for _, b := range s.boards {
		tabs = append(tabs, link{Text: b.Label, Path: b.Path})
	}
	return inParallel(len(s.boards), func(i int) error {
		view := s.newBoardPage(s.boards[i])
		view.Tabs = tabs
		p := s.pageOfBoard(view)
		err := errors.Join(s.writePage("leaderboard.html", p), s.out.write(view.CSV, view.csv()))
		if err != nil || i > 0 {
			return err
		}
		p.Path = boardsPath
		return s.writePage("leaderboard.html", p)
	})
}

func (s *site) pageOfBoard(p boardPage) page {
	return page{
		Path:        p.Path,
		Title:       p.Label,
		Description: describeBoard(p),
		HasCharts:   true,
		Section:     boardsPath,
		Scripts:     []string{"judge", "answer", "curves", "breakeven", "download", "board"},
		Data:        p,
		preview:     s.boardPreview(p),
	}
}

func (s *site) newBoardPage(b placedBoard) boardPage {
	p := boardPage{
		placedBoard: b,
		Shape:       shape(b.Protocol, b.Workload.Batch),
		SLO:         judge.DescribeSLO(b.Limits),
		RankedBy:    judge.RankedByWords[b.By],
		Script:      boardScript{Step: b.LoadKind().Step, Tokens: b.Tokens(), RankedBy: judge.RankedByWords},
	}
	p.Script.LoadWords = loadWords(b.Protocol)
	p.Script.Limits = b.Asked.Milliseconds()
	p.Script.StandIns = b.StandIns
	p.Script.Figures = b.Figures
	hasOtherEngine := func(row board.Row) bool { return row.Run.Engine != b.Rows[0].Run.Engine }
	namesEngine := slices.ContainsFunc(b.Rows, hasOtherEngine)
	for _, row := range b.Rows {
		shown := s.rankedRowFor(row)
		p.Rows = append(p.Rows, shown)
		scripted := newScriptRow(row, shown)
		scripted.Name = s.nameInSentence(row.Digest, namesEngine)
		scripted.Credits = creditFields(row.Digest, shown.Byline)
		p.Script.Rows = append(p.Script.Rows, scripted)
		if row.Price > 0 || row.Rates != nil {
			p.Priced = true
		}
	}
	for _, task := range b.tasksCited(s.tasks) {
		p.addTask(task)
	}
	p.addFilters()
	p.addLimitFields()
	p.addPriceFields()
	p.addColumns()
	p.addCells()
	p.Answer = newAnswer(p.Script, b.Ranking)
	p.BreakEvens = answerer{boardScript: p.Script, ranking: b.Ranking}.breakEvens(b.View())
	return p
}

func loadWords(p results.Protocol) string {
	switch {
	case p.LoadKind() == results.PeopleLoad:
		return "users (" + card.StartLabel(p) + ")"
	case p.LoadKind().Open:
		return strings.ToLower(p.LoadKind().Axis)
	}
	return ""
}

// addTask offers the task, and gives each row its score on it.
func (p *boardPage) addTask(task board.Task) {
	id := taskID(task)
	p.Tasks = append(p.Tasks, link{Text: task.Label(), Path: id})
	for i, row := range p.Board.Rows {
		if score, found := cite(task, row.Digest); found {
			p.Script.Rows[i].Scores[id] = score
		}
	}
}

func (p *boardPage) addCells() {
	for i, row := range p.Board.Rows {
		cells := p.cells(row.Standing, p.Script.Rows[i])
		for _, c := range p.Columns {
			shown := cells[c.Name]
			shown.Class = c.Class
			p.Rows[i].Cells = append(p.Rows[i].Cells, shown)
		}
	}
}
