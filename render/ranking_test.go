package render_test

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/results"
)

// boards gives each board's CSV as "1 first, 2 second", sorted.
func boards(t *testing.T, site map[string]string) (tables []string) {
	t.Helper()
	for name, text := range site {
		if strings.HasPrefix(name, "boards/") && strings.HasSuffix(name, ".csv") {
			var rows []string
			table := records(t, text)
			for _, record := range table[1:] {
				place := cmp.Or(record[0], "–")
				if isTied := record[slices.Index(table[0], "Tied")] == "true"; isTied {
					place = "tied " + place
				}
				rows = append(rows, place+" "+record[1])
			}
			tables = append(tables, strings.Join(rows, ", "))
		}
	}
	slices.Sort(tables)
	return tables
}

var (
	tableRow = regexp.MustCompile(`(?s)<tr[ >].*?</tr>`)
	tags     = regexp.MustCompile(`(\s*<[^>]*>\s*)+`)
)

// rowOf gives the words of the page's first table row that links to the run.
func rowOf(page, id string) string {
	for _, row := range tableRow.FindAllString(page, -1) {
		if strings.Contains(row, "runs/"+id+"/") {
			return html.UnescapeString(tags.ReplaceAllString(row, "|"))
		}
	}
	return ""
}

func holds(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %.2000s", want, text)
		}
	}
}

func TestOnlyLikeAndWholeResultsRankTogether(t *testing.T) {
	o := project(t)
	addRun(t, o, "slow", 100, nil)
	addRun(t, o, "fast", 200, nil)
	addRun(t, o, "older", 900, func(s *results.Stored) {
		s.Run.Model = "slow"
		s.Run.StartedAt = "2025"
	})
	addRun(t, o, "newer", 900, func(s *results.Stored) {
		s.Run.Model = "slow"
		s.Run.StartedAt = "2027"
		s.Run.Status = results.Unfinished
		s.Scores = nil
	})
	addRun(t, o, "sim", 900, func(s *results.Stored) { s.Run.Source = results.Simulated })
	addRun(t, o, "cut", 900, func(s *results.Stored) {
		s.Run.Status = results.Unfinished
		s.Scores[0].N = new(5)
	})
	addRun(t, o, "a-slo", 150, func(s *results.Stored) {
		s.Run.SLO = "ttft_p99=9s"
		s.Scores = nil
	})
	addRun(t, o, "burst", 900, func(s *results.Stored) {
		s.Scores[0].Shots = 5
		for i := range s.Levels {
			s.Levels[i].Start = results.Burst
		}
	})
	site := build(t, o)
	want := []string{"1 burst", "1 fast, 2 a-slo, 3 slow, – cut", "1 sim"}
	if got := boards(t, site); !slices.Equal(got, want) {
		t.Errorf("by throughput: got %q, want %q", got, want)
	}
	holds(t, rowOf(site["boards/index.html"], "slow"), "1 older", "|100|")
	holds(t, rowOf(site["boards/index.html"], "a-slo"), "|4|") // the board's SLO, and not its own
	holds(t, site["runs/slow/index.html"], "older/", "newer/")
	places := map[string]string{"fast": "|1|", "slow": "|2|", "cut": "|–|", "sim": "|1|", "burst": "|1|"}
	for id, place := range places {
		if row := rowOf(site["accuracy.html"], id); !strings.HasPrefix(row, place) {
			t.Errorf("accuracy of %s: got %q, want rank %s", id, row, place)
		}
	}

	o.Terms = func(r results.Run) judge.Terms {
		price := 1.8
		if r.Model == "fast" {
			price = 9
		}
		return judge.Terms{Price: &price, PriceDate: "2026-02-03", Spot: new(true)}
	}
	site = build(t, o)
	if got := boards(t, site); !slices.Contains(got, "1 a-slo, 2 slow, 3 fast, – cut") {
		t.Errorf("by cost: got %q", got)
	}
	holds(t, rowOf(site["boards/index.html"], "slow"), "|5.00|", "spot, 2026-02-03") // $1.80 for 360,000 tokens
}

func TestGapsWithinTheSpreadAreTies(t *testing.T) {
	o := project(t)
	for id, tokS := range map[string]float64{"a": 100, "b": 97, "c": 80} {
		addRun(t, o, id, tokS, func(s *results.Stored) {
			again := s.Levels[1]
			again.Repeat = 1
			again.OutputTokS = new(tokS + 4)
			s.Levels = append(s.Levels, again)
			s.Scores[0].Stderr = new(0.002)
		})
	}
	site := build(t, o)
	if got := boards(t, site); !slices.Equal(got, []string{"tied 1 a, tied 1 b, 3 c"}) {
		t.Errorf("got %q", got)
	}
	holds(t, rowOf(site["accuracy.html"], "b"), "|=1|")
	holds(t, rowOf(site["accuracy.html"], "c"), "|3|")
}

func TestScoresAreCitedOnlyFromTheSameWeights(t *testing.T) {
	o := project(t)
	precisions := map[string]string{"scored": "fp8", "same": "fp8", "other": "bf16"}
	for id, precision := range precisions {
		addRun(t, o, id, 777, func(s *results.Stored) {
			s.Run.Model = "m"
			s.Run.Precision = precision
			s.Run.Hardware = id + "-box"
			if id != "scored" {
				s.Scores = nil
			}
		})
	}
	site := build(t, o)
	holds(t, rowOf(site["boards/index.html"], "same"), "|77.7|from scored-box|")
	row := rowOf(site["boards/index.html"], "other")
	isRankedTwice := rowOf(site["accuracy.html"], "same") != ""
	if row == "" || strings.Contains(row, "77.7") || isRankedTwice {
		t.Errorf("a score was lent to other weights, or ranked twice: %q", row)
	}
}
