package render

import (
	"slices"
	"strings"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// theme/static/answer.js repeats this file, for a reader's own terms.

// fewModels is how many answers are shown unfolded.
const fewModels = 4

var answerSentences = figure.Sentences{
	"noneMeets":  "No setup meets this SLO.",
	"soBatch":    " So this is the batch view, which has no latency limit.",
	"noRank":     "no setup has a rank, for want of a price, or of a finished measurement beyond doubt.",
	"allLossy":   "no setup has a throughput with under 1%% of its requests lost.",
	"noCapacity": "no setup meets this SLO.",

	"onlyOne":   "is the only ranked setup, at %s.",
	"cheapest":  "is the cheapest, at %s. %s",
	"mostWork":  "does the most work, at %s. %s",
	"withLoad":  ", with %s",
	"eachHolds": "; each holds %s",
	"byToken":   "$%s a month, by the token",
	"monthly":   "$%s a month for %s, %s%% full",
	"cost":      "$%s for 1M %s tokens",
	"perGPU":    "%s tokens a second for each GPU",
	"tokS":      "%s tokens a second",
	"closer":    " Another setup on the same hardware comes closer.",
	"tied":      "%s is tied with it.",
	"dearer":    "%s costs %s.",
	"moreThan":  "That is %s than %s.",
	"timesAs":   "That is %s as %s.",

	"note":         "Note: %s.",
	"noHeavier":    "no heavier load was measured",
	"stoppedEarly": "heavier loads were stopped early",
	"warning":      "warning %s",
	"unpriced":     "setups with no price are left out",
}

func say(name string, parts ...any) string { return answerSentences.Say(name, parts...) }

// An answer is what a leaderboard opens with.
type answer struct {
	Notice string       `json:"notice"`
	Lines  []answerLine `json:"lines"`
	// Caveat holds what is true of every line.
	Caveat string `json:"caveat"`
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
	standing judge.Standing
}

func (c contender) line(text string) answerLine {
	return answerLine{Model: c.Model, Name: c.Name, Href: c.Href, Colour: c.Colour, Text: text}
}

// An answerer puts one ranking into words.
type answerer struct {
	boardScript
	ranking judge.Ranking
}

func newAnswer(script boardScript, ranking judge.Ranking) answer {
	w := answerer{boardScript: script, ranking: ranking}
	a := answer{Lines: []answerLine{}}
	if ranking.NoneMeetsSLO {
		a.Notice = say("noneMeets")
	}
	if ranking.NoneMeetsSLO && ranking.Batch {
		a.Notice += say("soBatch")
	}
	models := results.GroupBy(contendersOf(script.Rows, ranking), func(c contender) string { return c.Facets["model"] })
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
	return a
}

// contendersOf puts the best first.
func contendersOf(rows []scriptRow, ranking judge.Ranking) (all []contender) {
	for _, i := range ranking.Order {
		all = append(all, contender{scriptRow: rows[i], standing: ranking.Standings[i]})
	}
	return all
}

func isUnranked(c contender) bool { return c.standing.Rank == 0 }

func (w answerer) lineFor(rivals []contender) answerLine {
	best := rivals[0]
	if isUnranked(best) {
		return answerLine{Model: best.Model, Colour: best.Colour, Text: w.whyUnranked(rivals)}
	}
	ranked := slices.DeleteFunc(slices.Clone(rivals), isUnranked)
	text := w.figureOf(best)
	load := "withLoad"
	if w.ranking.By == judge.ByMonthly && best.Rates == nil {
		load = "eachHolds"
	}
	if !w.ranking.Batch {
		text += say(load, w.loadOf(best))
	}
	if len(ranked) == 1 {
		return best.line(say("onlyOne", text))
	}
	// A buyer chooses hardware, so the margin over other hardware says more than that over other settings.
	otherHardware := slices.IndexFunc(ranked, func(c contender) bool { return c.Hardware != best.Hardware })
	next := ranked[max(1, otherHardware)]
	margin := w.marginOver(best, next)
	if otherHardware > 1 {
		margin += say("closer")
	}
	claim := "mostWork"
	if w.isByPrice() {
		claim = "cheapest"
	}
	return best.line(say(claim, text, margin))
}

func (w answerer) whyUnranked(rivals []contender) string {
	if slices.ContainsFunc(rivals, func(c contender) bool { return c.standing.At >= 0 }) {
		return say("noRank")
	}
	if w.ranking.Batch {
		return say("allLossy")
	}
	return say("noCapacity")
}

func (w answerer) isByPrice() bool { return judge.IsByPrice(w.ranking.By) }

func (w answerer) loadOf(c contender) string {
	if w.LoadWords != "" {
		return figure.Brief(c.standing.Max) + " " + w.LoadWords
	}
	return countOf(c.standing.Max, "user")
}

func countOf(n float64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return figure.Brief(n) + " " + noun + "s"
}

func (w answerer) valueOf(c contender) float64 { return c.standing.Figure(w.ranking.By) }

func (w answerer) figureOf(c contender) string {
	value := w.valueOf(c)
	switch w.ranking.By {
	case judge.ByMonthly:
		if c.Rates != nil {
			return say("byToken", figure.Brief(value))
		}
		machines := countOf(c.standing.Machines, "machine")
		return say("monthly", figure.Brief(value), machines, figure.Brief(100*c.standing.Full))
	case judge.ByCost:
		return say("cost", figure.Dollars(value), w.Tokens)
	case judge.ByPerGPU:
		return say("perGPU", figure.Brief(value))
	}
	return say("tokS", figure.Brief(value))
}

func (w answerer) marginOver(best, next contender) string {
	switch {
	case next.standing.Rank == best.standing.Rank:
		return say("tied", next.Name)
	case w.isByPrice():
		return say("dearer", next.Name, figure.Margin(w.valueOf(next), w.valueOf(best)))
	}
	margin := figure.Margin(w.valueOf(best), w.valueOf(next))
	if strings.HasSuffix(margin, "more") {
		return say("moreThan", margin, next.Name)
	}
	return say("timesAs", margin, next.Name)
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
		caveats = append(caveats, say("noHeavier"))
	} else if heavier[0].Stopped && (w.ranking.Batch || best.standing.FirstFail == 0) {
		caveats = append(caveats, say("stoppedEarly"))
	}
	for _, code := range best.WarningsAt(best.standing) {
		caveats = append(caveats, say("warning", code))
	}
	lacksPrice := func(c contender) bool { return c.standing.At >= 0 && c.standing.Price == 0 && c.Rates == nil }
	if w.isByPrice() && slices.ContainsFunc(rivals, lacksPrice) {
		caveats = append(caveats, say("unpriced"))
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
	return say("note", strings.Join(caveats, "; "))
}
