package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"infercard/internal/board"
	"infercard/internal/card"
	"infercard/internal/compare"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// compared is the input of a comparison, with what the compare page and a card only show.
type compared struct {
	compare.Run
	Title string   `json:"title"`
	Flags []string `json:"flags"`
	// Shapes has the words for each curve of each profile.
	Shapes [][]string `json:"shapes"`
	// Tasks is by the task's name.
	Tasks   map[string]comparedTask `json:"tasks"`
	Needles comparedNeedles         `json:"needles"`
}

type comparedTask struct {
	Text   string `json:"text"`
	Doubts string `json:"doubts"`
	// Details are the task's other metrics and its subjects, each with its score.
	Details [][2]string `json:"details"`
}

type comparedNeedles struct {
	Headings []string       `json:"headings"`
	Rows     [][]needleCell `json:"rows"`
}

type needleCell struct {
	Text string   `json:"text"`
	Heat *float64 `json:"heat"`
}

func newComparedNeedles(needles judge.Needles) comparedNeedles {
	n := comparedNeedles{Headings: []string{}, Rows: [][]needleCell{}}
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

// A runGroup is one model's runs, as choices. The data of compare.html is a list of them.
type runGroup struct {
	Model string
	Runs  []runChoice
}

type runChoice struct {
	ID, Label, Precision string
	// Has lists the run's workloads and tasks, each as a short digest.
	Has string
}

func workloadsAndTasks(run *board.Digest) string {
	var digests []string
	add := func(identity []byte) { digests = append(digests, results.Checksum(identity)[:6]) }
	for _, result := range run.Results {
		add(results.Identity(result.Protocol))
	}
	for _, score := range run.Scores {
		add(append(results.Identity(score.TaskProtocol), score.Task...))
	}
	return strings.Join(digests, " ")
}

// runChoices gives no two runs the same label.
func (s *site) runChoices(runs []*board.Digest) (groups []runGroup) {
	labelOf := func(run *board.Digest) string {
		setup := []string{run.Title(), run.Hardware(), engineName(run.Run), run.Labels()}
		details := []string{s.index.distinctions[run.Setup], run.Date()}
		return figure.Join(" · ", slices.Concat(setup, details, run.Flags())...)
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
		choice := runChoice{ID: run.Run.RunID, Label: label, Precision: run.Precision(), Has: workloadsAndTasks(run)}
		byModel[model] = append(byModel[model], choice)
	}
	for _, model := range slices.Sorted(maps.Keys(byModel)) {
		choices := byModel[model]
		slices.SortFunc(choices, func(a, b runChoice) int { return cmp.Compare(a.Label, b.Label) })
		groups = append(groups, runGroup{Model: model, Runs: choices})
	}
	return groups
}

func (s *site) writeCompare() error {
	const scripts = "judge runs paired drift breakeven comparison verdict several picker sides compare"
	return s.writePage("compare.html", page{
		Path:        "compare.html",
		Title:       "Compare",
		Description: "Any runs side by side: settings, curves, and whether an accuracy gap is real.",
		HasCharts:   true,
		Scripts:     strings.Fields(scripts),
		Data:        s.runChoices(s.runs),
	})
}

// writeCompared writes a classic script, since a page opened from disk may not fetch JSON.
func (s *site) writeCompared(c card.Card, digest *board.Digest) error {
	run := newCompared(c)
	run.Title = figure.Join(" · ", run.Title, s.index.distinctions[digest.Setup])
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

func newCompared(c card.Card) compared {
	run := compared{
		Run:     compare.NewRun(c.Judged),
		Title:   figure.Join(" · ", c.Title(), c.Hardware(), engineName(c.Run), c.Labels(), c.Date()),
		Flags:   append([]string{}, c.Flags()...),
		Tasks:   map[string]comparedTask{},
		Needles: newComparedNeedles(c.Needles()),
	}
	run.Shapes = make([][]string, len(c.Profiles))
	for i, p := range c.Profiles {
		for _, series := range p.Series {
			run.Shapes[i] = append(run.Shapes[i], shape(p.Protocol, series.Batch()))
		}
	}
	for _, score := range c.HeadlineScores() {
		run.Tasks[score.Task] = comparedTask{
			Text:    scoreText(score),
			Doubts:  score.DoubtsInBrief(),
			Details: scoreDetails(score, c.Scores),
		}
	}
	return run
}

func scoreDetails(headline judge.Score, all []judge.Score) [][2]string {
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

func scoreText(score judge.Score) string {
	text := percent(score.Score.Score) + "%"
	if score.PassAtK != nil {
		text += fmt.Sprintf(" avg@%[1]d, %[2]s%% pass@%[1]d", score.SampleCount(), percent(score.PassAtK))
	}
	if score.IsPartial {
		text += ", " + score.Coverage()
	}
	return text
}
