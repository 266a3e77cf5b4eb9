package board

import (
	"cmp"
	"slices"

	"infercard/internal/judge"
	"infercard/internal/results"
)

// A Replication is the result that another credit has for a row's setup.
type Replication struct {
	*Digest
	// Agreement says whether it bears out the row, on the board's own terms.
	judge.Agreement
	// Result is zero in a task's table.
	Result Result
}

// Replications are those of one row.
type Replications []Replication

// Count gives the number that have the verdict.
func (all Replications) Count(verdict string) (n int) {
	for _, r := range all {
		if r.Verdict == verdict {
			n++
		}
	}
	return n
}

// Marks go with the row's figures wherever its replications are not listed.
func (all Replications) Marks() []string {
	if all.Count(judge.Disagrees) == 0 {
		return nil
	}
	return []string{"a replication disagrees"}
}

// A credited is a run, or a result of one.
type credited interface{ digest() *Digest }

func (r *Digest) digest() *Digest { return r }

// ByCredit groups runs or results by who measured them, and keeps their order within each group.
// The owner's group comes first, and then each contributor's in the order of joining, so that none displaces another.
func ByCredit[Item credited](items []Item) [][]Item {
	joined := map[string]string{} // by credit
	for _, item := range items {
		run := item.digest().Run
		if earliest, seen := joined[run.Credit]; !seen || run.JoinedAt() < earliest {
			joined[run.Credit] = run.JoinedAt()
		}
	}
	creditOf := func(item Item) string { return item.digest().Run.Credit }
	groups := results.GroupBy(items, creditOf)
	slices.SortFunc(groups, func(x, y []Item) int {
		a, b := creditOf(x[0]), creditOf(y[0])
		return cmp.Or(trueFirst(a == "", b == ""), cmp.Compare(joined[a], joined[b]), cmp.Compare(a, b))
	})
	return groups
}

// OfFirstCredit keeps the owner's items or, where there are none, those of the first contributor.
func OfFirstCredit[Item credited](items []Item) []Item { return ByCredit(items)[0] }

// SpeakingFor keeps those of a setup's runs that speak for it: the first credit's, and if possible none retracted.
func SpeakingFor(history []*Digest) []*Digest {
	if ranked := Ranked(history); len(ranked) > 0 {
		return OfFirstCredit(ranked)
	}
	return history
}
