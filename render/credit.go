package render

import (
	"cmp"
	"fmt"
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
	all          board.Replications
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

func bylineOf(run *board.Digest, replications board.Replications) byline {
	b := byline{Measured: whenAndWho(run), all: replications}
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

// IsDisputed reports whether any replication disagrees.
func (b byline) IsDisputed() bool { return b.all.Count(judge.Disagrees) > 0 }

// Summary reads "Replication: agrees", or "Replications: disagrees (1), agrees (2)".
func (b byline) Summary() string {
	if len(b.Replications) == 1 {
		return "Replication: " + b.Replications[0].Verdict
	}
	var counts []string
	for _, verdict := range []string{judge.Disagrees, judge.Agrees, judge.NotKnown} {
		if n := b.all.Count(verdict); n > 0 {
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
