package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"

	"infercard/internal/figure"
	"infercard/internal/judge"
)

const frontPageDescription = "Which machine serves your model most cheaply, for your workload and your load."

// What the page asks, until a reader says otherwise.
const (
	defaultUsers        = 100
	defaultPauseSeconds = 30
)

// A preset is a workload in plain words.
type preset struct {
	Label string `json:"label"`
	lengths
}

var presets = []preset{
	{"Chat", lengths{Input: 512, Output: 256}},
	{"Questions about documents", lengths{Input: 4096, Output: 256}},
	{"Summaries of long texts", lengths{Input: 8192, Output: 1024}},
	{"Coding, with much context", lengths{Input: 16384, Output: 1024}},
	{"Long reasoning", lengths{Input: 1024, Output: 8192}},
	{"Labelling and extraction", lengths{Input: 1024, Output: 16}},
}

// frontPage is the data of front.html.
type frontPage struct {
	// Models has first the one that the page opens on.
	Models []frontModel
	// Kinds are those of hardware, which each take a price.
	Kinds  []string
	Answer frontAnswer
	Intro  template.HTML

	Users, HeadroomPercent float64
}

func (s *site) writeFront() error {
	p := page{Path: "index.html", Description: frontPageDescription}
	intro := s.notes[p.Path].html
	hasGrid := func(found fit) bool { return found.Grid != nil }
	if len(s.boards) == 0 && !slices.ContainsFunc(slices.Collect(maps.Values(s.fits.byRun)), hasGrid) {
		p.Data = intro
		return s.writePage("empty.html", p)
	}

	front := frontPage{Models: s.frontModels(), Intro: intro}
	front.Users, front.HeadroomPercent = defaultUsers, 100*judge.DefaultHeadroom
	front.Answer = newFrontAnswer(front.Models[0])
	var errs []error
	for _, m := range front.Models {
		errs = append(errs, s.writeFrontModel(m))
		for _, setup := range m.Setups {
			if setup.Rates == nil && !slices.Contains(front.Kinds, setup.Kind) {
				front.Kinds = append(front.Kinds, setup.Kind)
			}
		}
	}
	slices.Sort(front.Kinds)

	p.Data, p.HasCharts, p.Style = front, true, "front"
	p.Scripts = strings.Fields("judge breakeven curves copy plain predicting choosing question advice front")
	return errors.Join(append(errs, s.writePage("front.html", p))...)
}

// writeFrontModel writes a script, since a page opened from disk may not fetch.
func (s *site) writeFrontModel(m frontModel) error {
	encoded, err := json.Marshal(m)
	if err != nil {
		return err
	}
	script := [][]byte{[]byte("frontModels.push("), encoded, []byte(");\n")}
	// The grids are JSON already, and most of the file. encoding/json would check every byte of them again.
	for i, setup := range m.Setups {
		if setup.grid != nil {
			opening := fmt.Appendf(nil, `Object.assign(frontModels.at(-1).setups[%d], {"grid":`, i)
			script = append(script, opening, setup.grid, []byte("});\n"))
		}
	}
	return s.out.write(m.Script(), script...)
}

// frontSentences are also those of theme/static/advice.js, which words the answer to a reader's own question.
var frontSentences = figure.Sentences{
	"asked":    "%s for %s, %s.",
	"users":    "%s at once",
	"lengths":  "with prompts of about %s tokens and replies of %s",
	"workload": "on the workload %s",

	"cheapest": "The cheapest setup is",
	"only":     "The only choice is",
	"hardest":  "No setup has a price. The most efficient is",
	"monthly":  "$%s a month",
	"byToken":  "paid by the token",

	"burst":    "It was measured with all users starting at the same instant, which makes the first waits long.",
	"steady":   "It was measured with steady users, whose requests are spread out.",
	"random":   "It was measured with requests that arrive at random, as people's do.",
	"paced":    "It was measured at a set rate, with requests that were not known to arrive at random.",
	"unstated": "Its run does not say whether its users started at the same instant.",

	"full":   "At your peak, each machine is %s%% full.",
	"dearer": "The next, %s, costs %s.",
	"close":  "That is too close to call: it may hold more than was measured.",
	"same":   "%s costs the same.",
}

// A frontAnswer is the one to the default question, for a reader without scripts. It goes by measurements alone.
type frontAnswer struct {
	Asked, Limits, Board string
	// Claim leads up to the first of the rows, if there is one.
	Claim, Detail, Sending, Caveats string
	Rows                            []frontAnswerRow
}

type frontAnswerRow struct{ Rank, Name, Href, Machines, Monthly string }

func newFrontAnswer(m frontModel) (a frontAnswer) {
	if len(m.Workloads) == 0 {
		return a
	}
	say := frontSentences.Say
	w := m.Workloads[0]
	workload := say("workload", w.Label)
	if w.Lengths != nil {
		workload = say("lengths", figure.Brief(w.Lengths.Input), figure.Brief(w.Lengths.Output))
	}
	a.Asked = say("asked", m.Name, say("users", countOf(defaultUsers, "user")), workload)
	a.Board, a.Limits = w.Board, judge.DescribeSLO(w.limits)

	view := judge.View{Limits: w.Basis.Limits, Need: defaultUsers, Unit: "users"}
	ranking := judge.Rank(w.entries(), view)
	var ranked []contender
	for _, i := range ranking.Order {
		c := contender{scriptRow: w.Rows[i].scriptRow, standing: ranking.Standings[i]}
		isSized := c.standing.Machines > 0 || c.standing.Monthly > 0
		if !ranking.NoneMeetsSLO && !isUnranked(c) && isSized {
			ranked = append(ranked, c)
		}
	}
	if len(ranked) == 0 {
		return a
	}
	slices.SortStableFunc(ranked, func(x, y contender) int { // of two at one price, the emptier or faster is better
		byPrice := cmp.Compare(x.standing.Monthly, y.standing.Monthly)
		byRoom := cmp.Compare(x.standing.Full, y.standing.Full)
		bySpeed := cmp.Compare(y.Levels[y.standing.At].Speed, x.Levels[x.standing.At].Speed)
		return cmp.Or(x.standing.Rank-y.standing.Rank, byPrice, byRoom, bySpeed)
	})
	for _, c := range ranked {
		a.Rows = append(a.Rows, newFrontAnswerRow(c))
	}
	a.Claim, a.Detail = claimAndDetail(ranked)
	a.Sending = say(w.Sending)
	a.Caveats = sentenceOf(ranked[0].Caveats)
	return a
}

func newFrontAnswerRow(c contender) frontAnswerRow {
	row := frontAnswerRow{Rank: c.standing.Label(), Name: c.Name, Href: c.Href, Machines: frontSentences.Say("byToken")}
	if c.Rates == nil {
		row.Machines = countOf(c.standing.Machines, "machine")
	}
	if c.standing.Monthly > 0 {
		row.Monthly = frontSentences.Say("monthly", figure.Brief(c.standing.Monthly))
	}
	return row
}

func claimAndDetail(ranked []contender) (claim, detail string) {
	say := frontSentences.Say
	best := ranked[0].standing
	if best.Machines > 0 {
		detail = say("full", figure.Fixed(100*best.Full, 0))
	}
	if len(ranked) == 1 {
		return say("only"), detail
	}
	if best.Monthly == 0 {
		return say("hardest"), detail
	}
	next := ranked[1]
	margin := say("dearer", next.Name, figure.Margin(next.standing.Monthly, best.Monthly))
	if next.standing.Monthly == best.Monthly {
		margin = say("same", next.Name)
	} else if next.standing.Rank == best.Rank {
		margin += " " + say("close")
	}
	return say("cheapest"), figure.Join(" ", detail, margin)
}
