package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"infercard/internal/card"
	"infercard/render/internal/board"
)

// theme/static/answer.js repeats this file, for a reader's own terms.

// fewModels is how many answers are shown unfolded, and how many frontiers a chart has room for.
const fewModels = 4

// An answer is what a leaderboard opens with.
type answer struct {
	Notice string       `json:"notice"`
	Lines  []answerLine `json:"lines"`
	// Caveat holds what is true of every line.
	Caveat string `json:"caveat"`
	// Frontier lists the setups that no other beats in both value and speed.
	Frontier []answerLine `json:"frontier"`
}

// An answerLine is about one row. It reads "Model: Name Text Caveat".
type answerLine struct {
	Model  string `json:"model"`
	Name   string `json:"name"`
	Href   string `json:"href"`
	Colour int    `json:"colour"`
	Text   string `json:"text"`
	Caveat string `json:"caveat"`
}

// First are the lines that are always in view, and Rest those that fold away.
func (a answer) First() []answerLine { return a.Lines[:min(fewModels, len(a.Lines))] }

func (a answer) Rest() []answerLine { return a.Lines[min(fewModels, len(a.Lines)):] }

// A contender is a row and its standing.
type contender struct {
	scriptRow
	standing board.Standing
}

func (c contender) level() board.LevelDigest { return c.Levels[c.standing.At] }

func (c contender) line(text string) answerLine {
	return answerLine{Model: c.Model, Name: c.Name, Href: c.Href, Colour: c.Colour, Text: text}
}

// An answerer puts one ranking into words.
type answerer struct {
	boardScript
	ranking board.Ranking
}

func newAnswer(script boardScript, ranking board.Ranking) answer {
	w := answerer{boardScript: script, ranking: ranking}
	a := answer{Lines: []answerLine{}, Frontier: []answerLine{}}
	if ranking.NoneMeetsSLO {
		a.Notice = "No setup meets this SLO."
	}
	if ranking.NoneMeetsSLO && ranking.Batch {
		a.Notice += " So this is the batch view, which has no latency limit."
	}
	models := w.byModel()
	var caveats [][]string
	for _, rivals := range models {
		a.Lines = append(a.Lines, w.lineFor(rivals))
		caveats = append(caveats, w.caveatsOf(rivals))
	}
	shared := sharedByAll(caveats)
	a.Caveat = sentenceOf(shared)
	for i, own := range caveats {
		own = slices.DeleteFunc(own, func(caveat string) bool { return slices.Contains(shared, caveat) })
		a.Lines[i].Caveat = sentenceOf(own)
	}

	if len(models) > fewModels {
		models = [][]contender{slices.Concat(models...)}
	}
	for _, rivals := range models {
		a.Frontier = append(a.Frontier, w.frontierOf(rivals)...)
	}
	return a
}

// byModel groups the rows, best first.
func (w answerer) byModel() (models [][]contender) {
	placeOf := map[string]int{}
	for _, i := range w.ranking.Order {
		c := contender{scriptRow: w.Rows[i], standing: w.ranking.Standings[i]}
		place, seen := placeOf[c.Facets["model"]]
		if !seen {
			place = len(models)
			placeOf[c.Facets["model"]] = place
			models = append(models, nil)
		}
		models[place] = append(models[place], c)
	}
	return models
}

func isUnranked(c contender) bool { return c.standing.Rank == 0 }

func (w answerer) lineFor(rivals []contender) answerLine {
	best := rivals[0]
	if isUnranked(best) {
		return answerLine{Model: best.Model, Colour: best.Colour, Text: w.whyUnranked(rivals)}
	}
	ranked := slices.DeleteFunc(slices.Clone(rivals), isUnranked)
	text := w.figureOf(best)
	if !w.ranking.Batch {
		text += ", with " + w.loadOf(best)
	}
	if len(ranked) == 1 {
		return best.line("is the only ranked setup, at " + text + ".")
	}
	// A buyer chooses hardware, so the margin over other hardware says more than that over other settings.
	otherHardware := slices.IndexFunc(ranked, func(c contender) bool { return c.Hardware != best.Hardware })
	next := ranked[max(1, otherHardware)]
	claim := "does the most work"
	if w.isByPrice() {
		claim = "is the cheapest"
	}
	return best.line(fmt.Sprintf("%s, at %s. %s", claim, text, w.marginOver(best, next)))
}

func (w answerer) whyUnranked(rivals []contender) string {
	if slices.ContainsFunc(rivals, func(c contender) bool { return c.standing.At >= 0 }) {
		return "no setup has a rank, for want of a price or of a finished measurement."
	}
	if w.ranking.Batch {
		return "no setup has a throughput with under 1% of its requests lost."
	}
	return "no setup meets this SLO."
}

func (w answerer) isByPrice() bool {
	return w.ranking.By == board.ByCost || w.ranking.By == board.ByMonthly
}

func (w answerer) loadOf(c contender) string {
	if w.LoadWords != "" {
		return card.Figure(c.standing.Max) + " " + w.LoadWords
	}
	return countOf(c.standing.Max, "user")
}

func countOf(n float64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return card.Figure(n) + " " + noun + "s"
}

// valueOf is the figure that ranks a row.
func (w answerer) valueOf(c contender) float64 {
	values := map[string]float64{
		board.ByMonthly: c.standing.Monthly,
		board.ByCost:    c.standing.Cost,
		board.ByPerGPU:  c.standing.PerGPU,
		board.ByTokS:    c.standing.TokS,
	}
	return values[w.ranking.By]
}

func (w answerer) figureOf(c contender) string {
	value := w.valueOf(c)
	switch w.ranking.By {
	case board.ByMonthly:
		if c.Rates != nil {
			return fmt.Sprintf("$%s a month, by the token", card.Figure(value))
		}
		return fmt.Sprintf("$%s a month for %s", card.Figure(value), countOf(c.standing.Machines, "machine"))
	case board.ByCost:
		return fmt.Sprintf("$%s for 1M %s tokens", card.Dollars(value), w.Tokens)
	case board.ByPerGPU:
		return card.Figure(value) + " tokens a second for each GPU"
	}
	return card.Figure(value) + " tokens a second"
}

func (w answerer) marginOver(best, next contender) string {
	switch {
	case next.standing.Rank == best.standing.Rank:
		return next.Name + " is tied with it."
	case w.isByPrice():
		return fmt.Sprintf("%s costs %s.", next.Name, card.Margin(w.valueOf(next), w.valueOf(best)))
	}
	margin := card.Margin(w.valueOf(best), w.valueOf(next))
	if strings.HasSuffix(margin, "more") {
		return fmt.Sprintf("That is %s than %s.", margin, next.Name)
	}
	return fmt.Sprintf("That is %s as %s.", margin, next.Name)
}

// caveatsOf lists what a buyer should know before trusting a model's line.
func (w answerer) caveatsOf(rivals []contender) []string {
	best := rivals[0]
	if isUnranked(best) {
		return nil
	}
	caveats := slices.Clone(best.Caveats)
	heavier := best.Levels[best.standing.At+1:]
	if len(heavier) == 0 {
		caveats = append(caveats, "no heavier load was measured")
	} else if heavier[0].Stopped && (w.ranking.Batch || best.standing.FirstFail == 0) {
		caveats = append(caveats, "heavier loads were stopped early")
	}
	for _, code := range warningsAt(best.standing, best.level()) {
		caveats = append(caveats, "warning "+code)
	}
	lacksPrice := func(c contender) bool { return c.standing.At >= 0 && c.standing.Price == 0 && c.Rates == nil }
	if w.isByPrice() && slices.ContainsFunc(rivals, lacksPrice) {
		caveats = append(caveats, "setups with no price are left out")
	}
	return caveats
}

func sharedByAll(lists [][]string) []string {
	if len(lists) < 2 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(lists[0]), func(item string) bool {
		return slices.ContainsFunc(lists, func(list []string) bool { return !slices.Contains(list, item) })
	})
}

func sentenceOf(caveats []string) string {
	if len(caveats) == 0 {
		return ""
	}
	return "Note: " + strings.Join(caveats, "; ") + "."
}

// plotted is a row's height on the chart: its cost wherever prices rank.
func (w answerer) plotted(c contender) float64 {
	if w.isByPrice() {
		return c.standing.Cost
	}
	return w.valueOf(c)
}

// frontierOf lists, fastest first, the rows that are of better value than every faster one.
func (w answerer) frontierOf(rivals []contender) (lines []answerLine) {
	worth := func(c contender) float64 {
		if w.isByPrice() {
			return -w.plotted(c)
		}
		return w.plotted(c)
	}
	isOffChart := func(c contender) bool { return isUnranked(c) || c.level().Speed == 0 || w.plotted(c) == 0 }
	points := slices.DeleteFunc(slices.Clone(rivals), isOffChart)
	slices.SortStableFunc(points, func(a, b contender) int {
		return cmp.Or(cmp.Compare(b.level().Speed, a.level().Speed), cmp.Compare(worth(b), worth(a)))
	})
	var last contender
	for i, c := range points {
		if i > 0 && worth(c) <= worth(last) {
			continue
		}
		last = c
		value := card.Figure(w.plotted(c)) + " tok/s"
		if w.isByPrice() {
			value = "$" + card.Dollars(w.plotted(c))
		}
		lines = append(lines, c.line(fmt.Sprintf("%s at %s tok/s/user", value, card.Figure(c.level().Speed))))
	}
	return lines
}
