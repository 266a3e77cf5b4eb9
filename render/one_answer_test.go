package render

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"infercard/internal/board"
	"infercard/internal/card"
	"infercard/internal/engine"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/terminal"
	"infercard/render/internal/fixture"
)

// drawnRun has a setup of its own, a price or none, one of three SLOs, and a profile for each kind of load.
func (d dice) drawnRun(i int) results.Stored {
	id := fmt.Sprint("pair", i)
	run := results.Run{RunID: id, Pair: id, Status: results.Complete, StartedAt: fmt.Sprintf("2026-01-%02d", 1+i)}
	run.Source = oneOf(d, results.Measured, results.Measured, results.Simulated)
	run.Model = "m"
	run.Hardware = id
	run.GPUCount = oneOf(d, nil, new(1), new(4))
	run.PricePerHour = oneOf(d, nil, new(1.0), new(10.0))
	run.SLO = oneOf(d, "", "", "ttft_p90=700ms", "ttft_p99=1s,itl_p50=30ms")
	stored := results.Stored{Run: run}
	for _, arrivals := range []string{results.Closed, results.Paused, results.Poisson, results.Timed} {
		pace := oneOf(d, 1.0, 1, 2, 3)
		for _, amount := range []float64{2, 8, 32} {
			level := results.Level{RunID: id, Profile: arrivals, Protocol: results.Protocol{Arrivals: arrivals}}
			level.SetLoad(results.Load{Kind: level.LoadKind(), Amount: amount})
			level.OutputTokS = new(100 * amount * pace)
			level.ITL.P50 = new(oneOf(d, 20.0, 20, 40))
			level.TTFT.P90 = new(amount * 200 * d.Float64())
			level.TTFT.P99 = new(1.5 * *level.TTFT.P90)
			stored.Levels = append(stored.Levels, level)
		}
	}
	return stored
}

// A terminalRow is a line of a ranking: the rank, the pair, and the rest.
var terminalRow = regexp.MustCompile(`(?m)^ +(\S+) +(pair\d+) `)

func TestEveryOutputGivesOneAnswer(t *testing.T) {
	d := newDice()
	for range 12 {
		folder := t.TempDir()
		var cards []card.Card
		var digests []*board.Digest
		for i := range 2 + d.IntN(5) {
			stored := d.drawnRun(i)
			fixture.Store(t, filepath.Join(folder, "results", stored.Run.RunID), stored)
			cards = append(cards, card.Of(stored, judge.Terms{}, engine.About(stored.Run)))
			digests = slices.Insert(digests, 0, board.NewDigest(cards[i]))
		}
		out := filepath.Join(folder, "public")
		if err := Site(Options{Results: filepath.Join(folder, "results"), Out: out}); err != nil {
			t.Fatal(err)
		}
		var printed strings.Builder
		if err := terminal.Rankings(&printed, cards); err != nil {
			t.Fatal(err)
		}
		inTerminal := terminalRow.FindAllStringSubmatch(printed.String(), -1)
		for _, b := range placeBoards(board.Boards(digests)) {
			checkBoardFiles(t, out, b)
			for _, row := range b.Rows {
				if len(b.Rows) == 1 {
					break
				}
				if got := inTerminal[0]; got[1] != row.Standing.Label() || got[2] != row.Run.Pair {
					t.Fatalf("%s: the terminal has %q, and the site %s\n%s", b.Label, got[0], row.Run.Pair, &printed)
				}
				inTerminal = inTerminal[1:]
			}
		}
	}
}

// checkBoardFiles holds a board's page and CSV, and the cards' own figures in Parquet, to its rows.
func checkBoardFiles(t *testing.T, out string, b placedBoard) {
	t.Helper()
	page := string(read(t, filepath.Join(out, b.Path)))
	_, page, _ = strings.Cut(page, "<tbody>")
	records, err := csv.NewReader(bytes.NewReader(read(t, filepath.Join(out, b.CSV)))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	published, err := results.ReadTable[capacityRow](filepath.Join(out, "data", "capacity.parquet"), "profile")
	if err != nil {
		t.Fatal(err)
	}
	for i, row := range b.Rows {
		var onPage bool
		_, page, onPage = strings.Cut(page, cardPath(row.Run))
		record := records[1+i]
		if !onPage || record[0] != csvNumber(float64(row.Standing.Rank)) || !strings.Contains(record[2], row.Run.Pair) {
			t.Errorf("%s: row %d is not %s: %q", b.Label, i, row.Run.Pair, record)
		}
		at := slices.IndexFunc(published, func(c capacityRow) bool {
			return c.RunID == row.Run.RunID && c.Profile == b.Name
		})
		if b.Ranking.Batch || published[at].Limits != b.Limits.String() {
			continue
		}
		want := row.Standing.AsMaxLoad(results.Load{Kind: b.LoadKind()})
		cost := results.OrZero(published[at].USDPerMTok)
		if !reflect.DeepEqual(published[at].MaxLoad, want) || math.Abs(cost-row.Standing.Cost) > 1e-6*cost {
			t.Errorf("%s: %s is published as %+v, and stands at %+v",
				b.Label, row.Run.Pair, published[at], row.Standing)
		}
	}
}
