package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"infercard/internal/board"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/render/internal/picture"
)

func badgePath(run results.Run) string { return "badges/" + run.ID() + ".svg" }

// badgeMarkdown leads to the model's page, since a card is of one run and the badge moves on to the next.
func (s *site) badgeMarkdown(run results.Run) string {
	link := strings.NewReplacer("(", "%28", ")", "%29", " ", "%20")
	image, target := s.address(badgePath(run)), s.address(s.index.modelPages[modelName(run)])
	return fmt.Sprintf("[![Benchmark result](%s)](%s)", link.Replace(image), link.Replace(target))
}

// A badgeChoice is a row of a leaderboard or of a task, which a setup's badge could show.
type badgeChoice struct {
	*board.Digest
	// hasFigure is true of a finished result with something to show.
	hasFigure bool
	// fullness counts the rows of its own credit on its leaderboard, so that nobody else's runs move the badge.
	fullness int
	boardID  string
	badge    func() picture.Badge
}

// writeBadges takes all runs, retracted ones too, so that no badge loses its address.
func (s *site) writeBadges() error {
	choices := badgeChoices(s.boards, s.tasks)
	for _, history := range board.BySetup(s.runs) {
		run := board.SpeakingFor(history)[0]
		badge := picture.Badge{Title: run.Title(), Label: shortened(cmp.Or(run.Hardware(), run.Title()))}
		badge.Message, badge.InDoubt = "no result", true
		if run.Run.Retracted != "" {
			badge.Message = "retracted"
		}
		if ofSetup := choices[run.Setup]; ofSetup != nil {
			badge = bestForBadge(ofSetup).badge()
		}
		if err := s.out.write(badgePath(run.Run), badge.SVG(s.pictureAccent())); err != nil {
			return err
		}
	}
	return nil
}

// badgeChoices are by setup: its rows of leaderboards, and then of tasks, in their order.
func badgeChoices(boards []placedBoard, tasks []board.Task) map[string][]badgeChoice {
	choices := map[string][]badgeChoice{}
	for _, b := range boards {
		rowsOf := map[string]int{}
		for _, row := range b.Rows {
			rowsOf[row.Run.Credit]++
		}
		id := b.ID()
		for _, row := range b.Rows {
			badge := func() picture.Badge { return badgeOfRow(b, row) }
			choice := badgeChoice{Digest: row.Digest, hasFigure: row.Complete && row.Standing.Known, badge: badge}
			choice.fullness = rowsOf[row.Run.Credit]
			choice.boardID = id
			choices[row.Setup] = append(choices[row.Setup], choice)
		}
	}
	for _, task := range tasks {
		for _, table := range task.Tables {
			for _, row := range table.Rows {
				badge := func() picture.Badge { return badgeOfScore(row) }
				choice := badgeChoice{Digest: row.Digest, hasFigure: row.Score.Whole(), badge: badge}
				choices[row.Setup] = append(choices[row.Setup], choice)
			}
		}
	}
	return choices
}

// bestForBadge lets no simulation stand for a measurement, and no contributor's workload displace the owner's.
func bestForBadge(choices []badgeChoice) badgeChoice {
	isReal := func(c badgeChoice) bool { return !c.IsSimulated() }
	if slices.ContainsFunc(choices, isReal) {
		choices = slices.DeleteFunc(choices, func(c badgeChoice) bool { return !isReal(c) })
	}
	return slices.MinFunc(board.OfFirstCredit(choices), func(a, b badgeChoice) int {
		finishedFirst := judge.TrueFirst(a.hasFigure, b.hasFigure)
		return cmp.Or(finishedFirst, b.fullness-a.fullness, cmp.Compare(a.boardID, b.boardID))
	})
}

func badgeOfRow(b placedBoard, row board.Row) picture.Badge {
	figures := loadAt(b.Board, row)
	if row.Standing.At >= 0 {
		value, unit := rankedFigure(b.Board, row)
		figures = figure.Join(" · ", figures, value+" "+unit)
	}
	marks := marksOf(row)
	if warnings := row.WarningsAt(row.Standing); len(warnings) > 0 {
		marks = append(marks, figure.Plural(len(warnings), "warning"))
	}
	if b.StandInNote() != "" && !b.Ranking.Batch {
		marks = append(marks, "adapted SLO")
	}
	if !row.Standing.Known {
		figures, marks = "", append(marks, "no verdict")
	}
	badge := newBadge(row.Digest, b.Label, figures, marks)
	badge.Title += ", SLO " + judge.DescribeSLO(b.Limits)
	badge.InDoubt = badge.InDoubt || b.Ranking.Batch
	return badge
}

func badgeOfScore(row board.TaskRow) picture.Badge {
	score := scoreFigure(row.Score)
	marks := append(row.Flags(), row.Replications.Marks()...)
	if score.Doubts != "" {
		marks = append(marks, score.Doubts)
	}
	return newBadge(row.Digest, score.Label, figure.Join(" ", score.Value, strings.Join(score.Notes, " ")), marks)
}

func newBadge(run *board.Digest, workload, figures string, marks []string) picture.Badge {
	badge := picture.Badge{
		Title:   run.Title() + ", " + whenAndWho(run),
		Label:   figure.Join(" · ", shortened(run.Hardware()), shortened(workload)),
		Message: figure.Join(" · ", figures, strings.Join(marks, ", ")),
		InDoubt: len(marks) > 0,
	}
	if run.IsContributed() {
		badge.Message += " · " + shortened(byWhom(run.Run))
	}
	return badge
}

// shortened keeps a name from making a badge wider than a README.
func shortened(name string) string {
	const mostLetters = 40
	if letters := []rune(name); len(letters) > mostLetters {
		return string(letters[:mostLetters-1]) + "…"
	}
	return name
}
