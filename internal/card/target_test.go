package card_test

import (
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"infercard/internal/card"
	"infercard/internal/results"
	"infercard/internal/testenv"
)

var profileName = regexp.MustCompile(`[a-z]+-(\d+)-(\d+)$`)

// number reads a printed figure, with seconds as milliseconds.
func number(t *testing.T, text string) float64 {
	t.Helper()
	value, err := strconv.ParseFloat(strings.NewReplacer("$", "", ",", "", " ms", "", " s", "e3").Replace(text), 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// targetCard reads a published card: its measured figures as a run, and its rows and max-users lines as printed.
func targetCard(t *testing.T) (stored results.Stored, rows [][]string, lines []string) {
	t.Helper()
	text, err := os.ReadFile(testenv.Shared(t, "seeds/003_c37757d2e151dc56.txt"))
	if err != nil {
		t.Fatal(err)
	}
	stored.Run = results.Run{Status: results.Complete, Source: results.Measured, KVCacheTokens: new(377024), PricePerHour: new(6.57)}
	var l results.Level
	for line := range strings.SplitSeq(string(text), "\n") {
		cells := strings.Split(strings.Trim(line, "| "), " | ")
		if name := profileName.FindStringSubmatch(line); name != nil {
			l = results.Level{Profile: name[0], Protocol: results.Protocol{Endpoint: "chat", Input: name[1], Output: name[2], Start: results.Burst}}
		} else if rest, ok := strings.CutPrefix(line, "Max concurrent users: "); ok {
			lines = append(lines, rest)
		} else if len(cells) == 14 && cells[0] != "Users" {
			for i, figure := range []**float64{&l.TTFT.P95, &l.TTFT.P99, &l.ITL.P50, &l.ITL.P95, &l.ITL.P99, &l.TPOT.P99, &l.E2E.P95, &l.E2E.P99, &l.OutputTokS} {
				*figure = new(number(t, cells[i+1]))
			}
			l.Users, l.Watts = new(int(number(t, cells[0]))), new(*l.OutputTokS/number(t, cells[11]))
			stored.Levels, rows = append(stored.Levels, l), append(rows, cells)
		}
	}
	return stored, rows, lines
}

func TestTargetCard(t *testing.T) {
	stored, printed, lines := targetCard(t)
	c := card.New(stored, card.Terms{})
	if len(printed) != 55 || len(lines) != 5 || len(c.Profiles) != 5 {
		t.Fatalf("read %d rows, %d max-users lines and %d profiles", len(printed), len(lines), len(c.Profiles))
	}
	for i, p := range c.Profiles {
		if got, want := p.Capacity()+" "+p.Conditions(), lines[i]+" · burst start"; got != want {
			t.Errorf("%s:\n got %s\nwant %s", p.Name, got, want)
		}
		for j, row := range p.Table().Rows {
			want, level := printed[0], p.Levels[j]
			printed = printed[1:]
			// These two derive from figures that the card printed rounded.
			sourceRounding := map[int]float64{10: 0.05 / *level.ITL.P50, 12: 0.5 / *level.OutputTokS}
			for k, cell := range row.Cells {
				if share, derived := sourceRounding[k]; derived {
					_, decimals, _ := strings.Cut(want[k], ".")
					value := number(t, want[k])
					if math.Abs(number(t, cell.Text)-value) <= value*share+1.001*math.Pow10(-max(1, len(decimals))) {
						continue
					}
				}
				if cell.Text != want[k] {
					t.Errorf("%s, %s users, column %d: got %s, want %s", p.Name, want[0], k+1, cell.Text, want[k])
				}
			}
		}
	}
	if len(printed) > 0 {
		t.Errorf("%d rows are missing", len(printed))
	}
}
