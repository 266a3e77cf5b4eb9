package render

import (
	"slices"
	"strings"

	"infercard/internal/card"
	"infercard/internal/engine"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/reproduce"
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
	// Calibration holds the sections that were measured only to predict from.
	Calibration []profileSection
	Bars        []bar
	Downloads   []download
	History     []link
	// HistoryPath is empty where the setup has no other run.
	HistoryPath string
	// Plan is the text of a plan that would measure the run again.
	Plan string
	// Address leads to the card from a page that embeds its headline.
	Address string
	// BadgePath is that of the setup's badge, and BadgeMarkdown shows it in a README.
	BadgePath, BadgeMarkdown string
}

type profileSection struct {
	card.Profile
	// Index is the profile's place in the run.
	Index  int
	Anchor string
	// AtBest gives throughput and cost at capacity.
	AtBest string
	// Doubts are those of the level at capacity.
	Doubts string
	Charts []chart
}

// slosOf describes each SLO once.
func slosOf(sections []profileSection) (described []string) {
	for _, section := range sections {
		if words := judge.DescribeSLO(section.Limits); !slices.Contains(described, words) {
			described = append(described, words)
		}
	}
	return described
}

// A bar is a headline score, in percent, with its standard error.
type bar struct {
	Label, Text, Doubts string
	Score, Low, Span    float64
}

// profileAnchor tells apart profiles of one name by their protocol and status.
func profileAnchor(name string, protocol results.Protocol, status string) string {
	identity := append(results.Identity(protocol), status...)
	return results.Slug(name) + "-" + results.Checksum(identity)[:4]
}

func (s *site) newCardPage(c card.Card, downloads []download) cardPage {
	view := cardPage{
		Card:         c,
		Colour:       s.index.colour[modelName(c.Run)],
		ModelPath:    s.index.modelPages[modelName(c.Run)],
		HardwarePath: s.index.hardwarePages[hardwareName(c.Run)],
		Downloads:    slices.DeleteFunc(slices.Clone(downloads), func(d download) bool { return !hasRows(c, d.Name) }),
		History:      s.otherRunsOfSetup(c.Run),
		Plan:         reproduce.Plan(c.Judged, s.index.builtInTasks),
	}
	view.BadgePath, view.BadgeMarkdown = badgePath(c.Run), s.badgeMarkdown(c.Run)
	if len(view.History) > 0 {
		view.HistoryPath = historyPath(c.Run)
	}
	for i, profile := range c.Explained {
		section := profileSection{
			Profile: profile,
			Index:   i,
			Anchor:  profileAnchor(profile.Name, profile.Protocol, profile.Status),
			AtBest:  figuresAtCapacity(profile),
		}
		if profile.IsCalibration() {
			view.Calibration = append(view.Calibration, section)
			continue
		}
		section.Charts = profileCharts(profile)
		if level := profile.AtCapacity(); level != nil {
			section.Doubts = strings.Join(level.Doubts(profile.Limits), ", ")
		}
		view.Sections = append(view.Sections, section)
	}
	for _, score := range c.HeadlineScores() {
		view.Bars = append(view.Bars, barOf(score))
	}
	return view
}

func (s *site) writeCard(c card.Card, downloads []download) error {
	view := s.newCardPage(c, downloads)
	hasCharts := slices.ContainsFunc(view.Sections, func(p profileSection) bool { return len(p.Charts) > 0 })
	preview := s.cardPreview(view)
	own := page{
		Path:        cardPath(c.Run),
		Title:       c.Title() + " · " + c.Subtitle(),
		Description: describe(*preview),
		HasCharts:   hasCharts,
		Scripts:     []string{"copy", "judge", "runs", "card"},
		Data:        view,
		preview:     preview,
	}
	s.addToFeed(c.Run, own)
	return s.writePage("card.html", own)
}

// headingOf names a run of which only run.parquet has been read.
func headingOf(run results.Run) card.Card { return card.Heading(run, engine.About(run)) }

// otherRunsOfSetup lists them newest first. Each link's path is a run's id.
func (s *site) otherRunsOfSetup(run results.Run) []link {
	var links []link
	for _, other := range slices.Backward(s.index.history[run.Key()]) {
		if len(links) == historyShown {
			break
		}
		if other.RunID == run.RunID {
			continue
		}
		otherCard := headingOf(other)
		parts := []string{otherCard.Date(), otherCard.Engine()}
		parts = append(parts, otherCard.Flags()...)
		parts = append(parts, byWhom(other))
		links = append(links, link{Text: figure.Join(" · ", parts...), Path: other.RunID})
	}
	return links
}

func figuresAtCapacity(p card.Profile) string {
	level := p.AtCapacity()
	opening := ""
	if level == nil {
		level = judge.Peak(p.Levels)
		opening = "Peak: "
	}
	if level == nil {
		return ""
	}
	columns := p.WorkColumns()
	throughput := columns[0]
	cost := columns[len(columns)-1]

	var parts []string
	for _, column := range []results.Column{throughput, cost} {
		if column.Number(level) == nil {
			continue
		}
		unit := strings.Replace(column.Label, "$/", "per ", 1)
		unit = strings.TrimPrefix(unit, "Output ")
		parts = append(parts, figure.Text(column, level)+" "+unit)
	}
	return opening + strings.Join(parts, " · ")
}

func barOf(s judge.Score) bar {
	share := *s.Score.Score
	score := 100 * share
	stderr := 100 * results.OrZero(s.Margin())
	low := max(0, score-stderr)
	high := min(100, score+stderr)

	text := percent(&share) + "%"
	if s.Margin() != nil {
		text += " ± " + s.MarginText()
	}
	if s.IsPartial {
		text += ", " + s.Coverage()
	}
	return bar{Label: s.Label(), Text: text, Doubts: s.DoubtsInBrief(), Score: score, Low: low, Span: high - low}
}
