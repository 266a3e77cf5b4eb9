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
)

// A byline says who measured a row and when, and how others' runs bear it out. It is the data of byline.html.
type byline struct {
	Measured     string
	Replications []replicationLine
	Root         string
}

// From gives the byline's links the way from their page to the site's top.
func (b byline) From(root string) byline {
	b.Root = root
	return b
}

type replicationLine struct {
	judge.Agreement
	Measured, Href string
}

// byWhom never lets a credit read as the owner's.
func byWhom(run results.Run) string {
	if run.Credit == "" {
		return "the site's own run"
	}
	return "by " + run.Credit
}

// whenAndWho puts the date first, since a narrow table cuts a long credit short.
func whenAndWho(run *board.Digest) string {
	return cmp.Or(run.Date(), "undated") + " · " + byWhom(run.Run)
}

func bylineOf(run *board.Digest, replications []board.Replication) byline {
	b := byline{Measured: whenAndWho(run)}
	for _, other := range replications {
		line := replicationLine{Agreement: other.Agreement, Measured: whenAndWho(other.Digest)}
		line.Href = cardPath(other.Run) + "#accuracy"
		if other.Result.Name != "" {
			line.Href = cardPath(other.Run) + "#" + anchorOf(other.Result)
		}
		if other.Run.EngineVersion != run.Run.EngineVersion && other.Run.EngineVersion != "" {
			line.Figures += ", with " + other.Engine()
		}
		b.Replications = append(b.Replications, line)
	}
	return b
}

// disputed goes with a figure wherever its replications are not listed.
const disputed = "a replication disagrees"

// IsDisputed reports whether any replication disagrees.
func (b byline) IsDisputed() bool { return b.count(judge.Disagrees) > 0 }

func (b byline) count(verdict string) (n int) {
	for _, line := range b.Replications {
		if line.Verdict == verdict {
			n++
		}
	}
	return n
}

// Summary reads "Replication: agrees", or "Replications: disagrees (1), agrees (2)".
func (b byline) Summary() string {
	if len(b.Replications) == 1 {
		return "Replication: " + b.Replications[0].Verdict
	}
	var counts []string
	for _, verdict := range []string{judge.Disagrees, judge.Agrees, judge.NotKnown} {
		if n := b.count(verdict); n > 0 {
			counts = append(counts, fmt.Sprintf("%s (%d)", verdict, n))
		}
	}
	return "Replications: " + strings.Join(counts, ", ")
}

// creditHeadings end a board's CSV, and creditFields fill them. The owner's credit is empty.
var creditHeadings = []string{"Credit", "Run date", "Replications"}

func creditFields(run *board.Digest, b byline) []string {
	var replications []string
	for _, line := range b.Replications {
		replications = append(replications, fmt.Sprintf("%s: %s (%s)", line.Verdict, line.Figures, line.Measured))
	}
	return []string{run.Run.Credit, run.Date(), figure.Join("; ", replications...)}
}

// speakingFor keeps those of a setup's runs that speak for it: the first credit's, and if possible none retracted.
func speakingFor(history []*board.Digest) []*board.Digest {
	isRetracted := func(run *board.Digest) bool { return run.Run.Retracted != "" }
	standing := slices.DeleteFunc(slices.Clone(history), isRetracted)
	if len(standing) == 0 {
		return history
	}
	return board.OfFirstCredit(standing)
}
