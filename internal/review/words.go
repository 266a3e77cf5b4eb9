package review

import (
	"cmp"
	"fmt"
	"strings"

	"infercard/internal/check"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// answer is made of counts, and holds no contributor's text.
func (r Review) answer() string {
	var sentences []string
	say := func(n int, noun, label string) {
		if n > 0 {
			sentences = append(sentences, figure.Plural(n, noun)+" "+label+".")
		}
	}
	say(count(r.Existing, func(run ExistingRun) bool { return run.Removed }), "existing run", "removed")
	say(count(r.Existing, func(run ExistingRun) bool { return !run.Removed }), "existing run", "changed")
	say(check.CountFailed(r.Checks), "run", "failed the check")
	say(len(r.New), "run", "added")
	say(count(r.New, NewRun.isOwners), "new run", "with no credit, and so the owner's")
	say(count(r.New, func(run NewRun) bool { return run.KnownCredit }), "new run", "under an existing credit")
	if len(r.Terms) > 0 {
		sentences = append(sentences, "The plan changes how runs count.")
	}
	for _, change := range rowChanges {
		say(count(r.Rows, func(row Row) bool { return row.Change == change }), "row", change)
	}
	say(count(r.Replications, Replication.disagrees), "disagreement", "with a row")
	say(count(r.Checks, func(c check.Report) bool { return len(c.Unverified) > 0 }), "run", "not fully verified")
	return cmp.Or(strings.Join(sentences, " "), "No run and no row changes.")
}

func (r NewRun) isOwners() bool { return r.Readable && r.Credit == "" }

func (r Replication) disagrees() bool { return r.Verdict == judge.Disagrees }

func count[Item any](items []Item, counts func(Item) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}

// A Section is a titled table of text. It may have no rows.
type Section struct {
	Title string
	figure.Table
}

func newSection(title string, labels ...string) Section {
	return Section{Title: title, Table: figure.Table{Columns: figure.Headings(results.TypeString, labels...)}}
}

func (s *Section) add(cells ...string) { s.Rows = append(s.Rows, figure.RowOf(cells...)) }

// Sections come in the order in which the owner must know of them.
func (r Review) Sections() []Section {
	failed, unverified, passed := r.checkSections()
	disagreements, others := r.replicationSections()
	terms := newSection("What the plan changes", "Change")
	for _, change := range r.Terms {
		terms.add(change)
	}
	return []Section{
		r.existingSection(), failed, r.newSection(), terms, r.rowSection(), disagreements, others, unverified, passed,
	}
}

func (r Review) existingSection() Section {
	s := newSection("Existing runs changed or removed", "Run", "Credit", "Change")
	for _, run := range r.Existing {
		change := strings.Join(run.Files, "; ")
		if run.Removed {
			change = "removed"
		}
		s.add(run.RunID, creditText(run.Credit), change)
	}
	return s
}

func (r Review) checkSections() (failed, unverified, passed Section) {
	failed = newSection("Failed checks", "Run", "Problem")
	unverified = newSection("Not verified", "Run", "What")
	passed = newSection("Recomputed", "Run", "What")
	for _, what := range r.Unverified {
		unverified.add(figure.Dash, what)
	}
	for _, report := range r.Checks {
		name := nameOf(report.Dir)
		for _, problem := range report.Problems {
			failed.add(name, problem)
		}
		for _, what := range report.Unverified {
			unverified.add(name, what)
		}
		if !report.Failed() && report.Levels+report.Scores > 0 {
			passed.add(name, report.Counts())
		}
	}
	return failed, unverified, passed
}

func (r Review) newSection() Section {
	s := newSection("New runs", "Run", "Setup", "Credit", "Note")
	for _, run := range r.New {
		s.add(run.RunID, cmp.Or(run.Setup, figure.Dash), cmp.Or(run.Credit, figure.Dash), run.note())
	}
	return s
}

func (r NewRun) note() string {
	switch {
	case !r.Ranked:
		return "On no board, as it is hidden, retracted or unreadable."
	case r.isOwners():
		return "No credit, so it counts as the owner's, and may replace a row."
	case r.KnownCredit:
		return "Earlier runs have this credit, and it may replace them. Is the author the same?"
	}
	return ""
}

func (r Review) rowSection() Section {
	s := newSection("Rows", "Change", "Table", "Setup", "Rank", "Figures", "Credit")
	for _, row := range r.Rows {
		rank := row.text(func(s *Standing) string { return s.Label() })
		figures := row.text(func(s *Standing) string { return s.Figures })
		credit := row.text(func(s *Standing) string { return creditText(s.Credit) })
		s.add(row.Change, row.Table, row.Setup, rank, figures, credit)
	}
	return s
}

// text gives one thing about the row: before and after, where it has both and they differ.
func (r Row) text(of func(*Standing) string) string {
	return fromTo(of(cmp.Or(r.From, r.To)), of(cmp.Or(r.To, r.From)))
}

func (r Review) replicationSections() (disagreements, others Section) {
	labels := []string{"Table", "Setup", "Credit", "Against the row"}
	disagreements = newSection("Disagreements", labels...)
	others = newSection("Other replications", labels...)
	for _, replication := range r.Replications {
		section := &others
		if replication.disagrees() {
			section = &disagreements
		}
		finding := replication.Verdict + ": " + replication.Figures
		section.add(replication.Table, replication.Setup, creditText(replication.Credit), finding)
	}
	return disagreements, others
}

// creditText quotes a credit, so that none can pass for the owner.
func creditText(credit string) string {
	if credit == "" {
		return "the owner"
	}
	return fmt.Sprintf("“%s”", credit)
}

func fromTo(from, to string) string {
	if from == to {
		return from
	}
	return from + " → " + to
}
