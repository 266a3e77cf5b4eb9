// Package tune picks the best of some server settings in little time. It decides what
// to measure, and leaves the measuring to its caller.
package tune

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"infercard/collect/internal/search"
	"infercard/internal/judge"
)

const (
	// Defaults stands for the server with no swept setting, among the candidates' indexes.
	Defaults = -1
	// Rounds is how often the winner and the defaults are each measured again.
	// Of two equal servers, one is ahead in all of three pairs of rounds once in twenty times.
	Rounds = 3
)

// A Trial asks for one search, on a server that is started for it.
type Trial struct {
	Candidate int
	// Round is 0 for the screening.
	Round int
	search.Trial
}

// Stage names the trial's part in the tuning.
func (t Trial) Stage() string {
	if t.Round == 0 {
		return "screening"
	}
	return fmt.Sprintf("round %d of %d", t.Round, Rounds)
}

// A Result is a server at its highest load within the SLO. It is zero where no load passed.
type Result struct {
	Load, Throughput float64
	// Cost is in USD for a million tokens, or nil.
	Cost *float64
	// Score is whichever of those the goal is.
	Score float64
	// Problem says why the server gave no result.
	Problem string
}

// ResultAt scores a capacity. On one machine, the lowest cost is the highest throughput.
func ResultAt(byUsers bool, load, throughput float64) Result {
	result := Result{Load: load, Throughput: throughput, Score: throughput}
	if byUsers {
		result.Score = load
	}
	return result
}

// A Row is a line of the ranking.
type Row struct {
	Candidate int
	Result
	Remark string
}

// A Report is how a tuning ended.
type Report struct {
	Winner int
	// Gain is the winner's score over the defaults', less 1, from the rounds alone.
	// It is nil where the defaults won, or have no score.
	Gain *float64
	// Ranking starts with the winner.
	Ranking []Row
}

// A Tuning is a number of candidates, and what they compete on.
type Tuning struct {
	Candidates int
	ByUsers    bool
}

// Run screens each candidate, and confirms the best against the defaults.
func (t Tuning) Run(defaults Result, measure func(Trial) Result) Report {
	rows := []Row{{Candidate: Defaults, Result: defaults, Remark: firstLine(defaults.Problem)}}
	best := 0
	for candidate := range t.Candidates {
		row := t.screen(candidate, rows[best].Result, measure)
		rows = append(rows, row)
		if row.Score > rows[best].Score {
			best = len(rows) - 1
		}
	}

	report := Report{Winner: Defaults}
	switch {
	case best == 0:
	case defaults.Score == 0:
		report.Winner = rows[best].Candidate
	default:
		report.Winner, report.Gain = confirm(&rows[best], &rows[0], measure)
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(b.Score, a.Score) })
	at := slices.IndexFunc(rows, func(row Row) bool { return row.Candidate == report.Winner })
	report.Ranking = slices.Concat(rows[at:at+1], rows[:at], rows[at+1:])
	return report
}

func (t Tuning) screen(candidate int, best Result, measure func(Trial) Result) Row {
	trial := Trial{Candidate: candidate, Trial: search.Trial{Start: best.Load, Screens: true}}
	if !t.ByUsers {
		trial.ToBeat = best.Throughput
	}
	row := Row{Candidate: candidate, Result: measure(trial), Remark: "screened"}
	switch {
	case row.Problem != "":
		row.Remark = firstLine(row.Problem)
	case row.Score == 0 && best.Load > 0:
		row.Remark = fmt.Sprintf("dropped: it fails the SLO at %v", best.Load)
	case row.Score == 0:
		row.Remark = "no load is within the SLO"
	}
	return row
}

// confirm measures both again by turns, since the best of many noisy trials reads high. It updates both rows.
func confirm(challenger, defaults *Row, measure func(Trial) Result) (winner int, gain *float64) {
	var ofChallenger, ofDefaults []Result
	for round := 1; round <= Rounds; round++ {
		again := func(row *Row) Result {
			return measure(Trial{Candidate: row.Candidate, Round: round, Trial: search.Trial{Start: row.Load}})
		}
		ofDefaults = append(ofDefaults, again(defaults))
		ofChallenger = append(ofChallenger, again(challenger))
		challenger.settle(ofChallenger)
		defaults.settle(ofDefaults)
		if ofChallenger[0].Score <= ofDefaults[round-1].Score { // its worst is not above their best
			break
		}
	}
	isAlwaysAhead := ofChallenger[0].Score > ofDefaults[len(ofDefaults)-1].Score
	// A search finds a capacity only to within one step, so a smaller gain may be none.
	if !isAlwaysAhead || challenger.Score <= (1+judge.RateGap)*defaults.Score {
		challenger.Remark += ", and not clearly ahead"
		return Defaults, nil
	}
	if defaults.Score == 0 {
		return challenger.Candidate, nil
	}
	return challenger.Candidate, new(challenger.Score/defaults.Score - 1)
}

// settle sorts the rounds from worst to best, and takes their median.
func (r *Row) settle(rounds []Result) {
	slices.SortFunc(rounds, func(a, b Result) int { return cmp.Compare(a.Score, b.Score) })
	r.Result = rounds[(len(rounds)-1)/2]
	r.Remark = cmp.Or(firstLine(r.Problem), fmt.Sprintf("measured again ×%d", len(rounds)))
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	line, _, _ = strings.Cut(line, ";")
	return line
}
