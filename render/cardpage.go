package render

import (
	"fmt"
	"slices"
	"strings"

	"infercard/internal/card"
	"infercard/internal/results"
)

// historyShown bounds a card's list of its setup's other runs.
const historyShown = 12

// cardPage is the data of card.html.
type cardPage struct {
	card.Card
	Colour                  int
	ModelPath, HardwarePath string
	Sections                []profileSection
	Bars                    []bar
	Downloads               []file
	History                 []link
	// Plan would measure the run again.
	Plan string
}

type profileSection struct {
	card.Profile
	Anchor string
	// AtBest gives throughput and cost at capacity.
	AtBest string
	Charts []chart
}

// A bar is a headline score, in percent, with its standard error.
type bar struct {
	Label, Text      string
	Score, Low, Span float64
}

// HasFindings reports whether any profile has one.
func (p cardPage) HasFindings() bool {
	return slices.ContainsFunc(p.Profiles, func(p card.Profile) bool { return len(p.Findings) > 0 })
}

// profileAnchor tells apart profiles of one name by their protocol.
func profileAnchor(p card.Profile) string {
	return results.Slug(p.Name) + "-" + results.Checksum(append(results.MarshalRow(p.Protocol), p.Status...))[:4]
}

func (s *site) writeCard(c card.Card, files []file) error {
	setup := c.Run.Key()
	view := cardPage{
		Card: c, Colour: s.index.colour[setup], Downloads: files, Plan: c.Plan(s.index.builtInTasks),
		ModelPath: s.index.models[modelName(c.Run)], HardwarePath: s.index.hardware[hardwareName(c.Run)],
	}
	hasCharts := false
	for _, profile := range c.Profiles {
		section := profileSection{profile, profileAnchor(profile), atBest(profile), profileCharts(profile)}
		view.Sections, hasCharts = append(view.Sections, section), hasCharts || len(section.Charts) > 0
	}
	for _, score := range c.HeadlineScores() {
		view.Bars = append(view.Bars, barOf(score))
	}
	for _, other := range slices.Backward(s.index.history[setup]) {
		if len(view.History) == historyShown {
			break
		}
		if past := (card.Card{Run: other}); other.RunID != c.Run.RunID {
			view.History = append(view.History, link{card.Join(" · ", append([]string{past.Date(), past.Engine()}, past.Flags()...)...), other.RunID})
		}
	}
	return s.writePage("card.html", page{
		Path: cardPath(c.Run), Title: c.Title() + " · " + c.Subtitle(), HasCharts: hasCharts, Scripts: []string{"copy"}, Data: view,
		Description: fmt.Sprintf("Capacity, latency, cost and accuracy of %s (%s).", c.Title(), c.Subtitle()),
	})
}

func atBest(p card.Profile) string {
	level, columns := p.AtCapacity(), p.WorkColumns()
	if level == nil {
		return ""
	}
	var parts []string
	for _, column := range []results.Column{columns[0], columns[len(columns)-1]} {
		if column.Number(level) != nil {
			parts = append(parts, card.Text(column, level)+" "+strings.TrimPrefix(strings.Replace(column.Label, "$/", "per ", 1), "Output "))
		}
	}
	return strings.Join(parts, " · ")
}

func barOf(s card.Score) bar {
	score, stderr := 100**s.Score.Score, 100*results.OrZero(s.Stderr)
	low, high := max(0, score-stderr), min(100, score+stderr)
	text := percent(s.Score.Score) + "%"
	if s.Stderr != nil {
		text += " ± " + percent(s.Stderr)
	}
	if s.IsPartial {
		text += ", " + s.Coverage()
	}
	return bar{s.Label(), text, score, low, high - low}
}
