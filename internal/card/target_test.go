package card_test

import (
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/testenv"
)

var profileName = regexp.MustCompile(`[a-z]+-(\d+)-(\d+)$`)

// number reads a printed figure, with seconds as milliseconds.
func number(t *testing.T, text string) float64 {
	t.Helper()
	dropUnits := strings.NewReplacer("$", "", ",", "", " ms", "", " s", "e3")
	value, err := strconv.ParseFloat(dropUnits.Replace(text), 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// The published table's width, and the places of its last figures.
const (
	tableWidth = 14

	tokSUserColumn       = 10
	tokensPerJouleColumn = 11
	costColumn           = 12
)

// A targetCard is a published card: its measured figures as a run, and its rows and max-users lines as printed.
type targetCard struct {
	stored   results.Stored
	rows     [][]string
	maxUsers []string
}

func readTargetCard(t *testing.T) (target targetCard) {
	t.Helper()
	text, err := os.ReadFile(testenv.Shared(t, "seeds/003_c37757d2e151dc56.txt"))
	if err != nil {
		t.Fatal(err)
	}
	target.stored.Run = results.Run{
		Status:        results.Complete,
		Source:        results.Measured,
		KVCacheTokens: new(377024),
		PricePerHour:  new(6.57),
	}
	var heading results.Level
	for line := range strings.SplitSeq(string(text), "\n") {
		name := profileName.FindStringSubmatch(line)
		maxUsers, isMaxUsers := strings.CutPrefix(line, "Max concurrent users: ")
		cells := strings.Split(strings.Trim(line, "| "), " | ")
		switch {
		case name != nil:
			protocol := results.Protocol{Endpoint: "chat", Input: name[1], Output: name[2], Start: results.Burst}
			heading = results.Level{Profile: name[0], Protocol: protocol}
		case isMaxUsers:
			target.maxUsers = append(target.maxUsers, maxUsers)
		case len(cells) == tableWidth && cells[0] != "Users":
			target.stored.Levels = append(target.stored.Levels, withFigures(t, heading, cells))
			target.rows = append(target.rows, cells)
		}
	}
	return target
}

// withFigures fills in a level from a printed row.
func withFigures(t *testing.T, l results.Level, cells []string) results.Level {
	t.Helper()
	figure := func(column int) *float64 { return new(number(t, cells[column])) }
	l.Users = new(int(number(t, cells[0])))
	l.TTFT = results.Latency{P95: figure(1), P99: figure(2)}
	l.ITL = results.Latency{P50: figure(3), P95: figure(4), P99: figure(5)}
	l.TPOT = results.Latency{P99: figure(6)}
	l.E2E = results.Latency{P95: figure(7), P99: figure(8)}
	l.OutputTokS = figure(9)
	l.Watts = new(*l.OutputTokS / number(t, cells[tokensPerJouleColumn]))
	return l
}

// withinRounding allows for an error of the given share, and for one in the last printed digit.
func withinRounding(t *testing.T, got, want string, share float64) bool {
	t.Helper()
	_, decimals, _ := strings.Cut(want, ".")
	lastDigit := math.Pow10(-max(1, len(decimals)))
	value := number(t, want)
	return math.Abs(number(t, got)-value) <= value*share+1.001*lastDigit
}

func checkTargetRow(t *testing.T, level judge.Level, row figure.Row, want []string) {
	t.Helper()
	// These two derive from figures that the card printed rounded.
	sourceRounding := map[int]float64{
		tokSUserColumn: 0.05 / *level.ITL.P50,
		costColumn:     0.5 / *level.OutputTokS,
	}
	// That card has no cost for 1,000 requests, which stands before the verdict.
	cells := slices.Delete(slices.Clone(row.Cells), costColumn+1, costColumn+2)
	for i, cell := range cells {
		share, derived := sourceRounding[i]
		if derived && withinRounding(t, cell.Text, want[i], share) {
			continue
		}
		if cell.Text != want[i] {
			t.Errorf("%s, %s users, column %d: got %s, want %s", level.Profile, want[0], i+1, cell.Text, want[i])
		}
	}
}

func TestTargetCard(t *testing.T) {
	target := readTargetCard(t)
	printed, lines := target.rows, target.maxUsers
	c := newCard(target.stored, judge.Terms{})
	if len(printed) != 55 || len(lines) != 5 || len(c.Profiles) != 5 {
		t.Fatalf("read %d rows, %d max-users lines and %d profiles", len(printed), len(lines), len(c.Profiles))
	}
	for i, p := range c.Explained {
		got := p.Capacity() + " " + strings.TrimSuffix(p.Conditions(), " · "+p.Likely())
		want := lines[i] + " · burst start"
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", p.Name, got, want)
		}
		for j, row := range p.Table().Rows {
			checkTargetRow(t, p.Levels[j], row, printed[0])
			printed = printed[1:]
		}
	}
	if len(printed) > 0 {
		t.Errorf("%d rows are missing", len(printed))
	}
}
