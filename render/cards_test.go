package render

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"infercard/docs"
	"infercard/internal/results"
	"infercard/internal/task"
	"infercard/render/internal/fixture"
)

// renderOne renders a site of the first fixture, changed, and returns a reader of its pages.
func renderOne(t *testing.T, change func(*results.Stored)) func(page string) string {
	t.Helper()
	options := Options{Content: t.TempDir(), Results: t.TempDir(), Out: t.TempDir()}
	stored := fixture.Run(0)
	change(&stored)
	fixture.Store(t, filepath.Join(options.Results, stored.Run.RunID), stored)
	if err := Site(options); err != nil {
		t.Fatal(err)
	}
	return func(page string) string { return string(read(t, filepath.Join(options.Out, page))) }
}

const firstCard = "runs/run-0000/index.html"

func TestMarksGoWhereverTheFiguresDo(t *testing.T) {
	page := renderOne(t, func(s *results.Stored) {
		s.Run.ExamplePrice = new(true)
		s.Run.LaunchCommand = ""
		for i := range s.Scores {
			s.Scores[i].Called = new(0)
		}
	})
	for _, name := range []string{firstCard, "accuracy.html", "boards/index.html", "runs/run-0000/compare.js"} {
		for _, mark := range []string{"no reply called a tool", "example price"} {
			if !strings.Contains(page(name), mark) {
				t.Errorf("%s does not say %q", name, mark)
			}
		}
	}
	if strings.Contains(page(firstCard), "command above") {
		t.Error("the card speaks of a command that it does not have")
	}
}

func TestACardOfMeansIsJudgedOnThem(t *testing.T) {
	page := renderOne(t, func(s *results.Stored) {
		for i := range s.Levels {
			l := &s.Levels[i]
			l.TTFT, l.TPOT = results.Latency{Mean: l.TTFT.P99}, results.Latency{Mean: l.ITL.P50}
			l.ITL, l.E2E = results.Latency{}, results.Latency{}
		}
	})
	for _, want := range []string{"limits are put on mean TTFT and mean TPOT", "✓ pass", `data-column="tpot_mean_ms"`} {
		if !strings.Contains(page(firstCard), want) {
			t.Errorf("the card has no %q", want)
		}
	}
}

func TestTheGlossaryExplainsEveryTask(t *testing.T) {
	var headings []string
	for _, entry := range docs.Entries("glossary.md") {
		headings = append(headings, strings.Split(entry.Heading, ", ")...)
	}
	for _, name := range task.BuiltIn() {
		builtIn, err := task.Load(name, "")
		if err != nil {
			t.Fatal(err)
		}
		namesIt := func(heading string) bool { return strings.HasPrefix(builtIn.Label, heading) }
		if !slices.ContainsFunc(headings, namesIt) {
			t.Errorf("the glossary has no %s", builtIn.Label)
		}
	}
}

func TestTheMethodologySendsNobodyNowhere(t *testing.T) {
	const written = "See [Plans](plan.md), see [this](a.md#b), and [a plan](plan.md)."
	got := rewriteManualLinks(written, map[string]string{"#b": "#c"})
	if want := "See “Plans” in infercard's manual, see [this](#c), and a plan."; got != want {
		t.Errorf("got %q", got)
	}
	markdown, err := methodologyMarkdown()
	if dead := regexp.MustCompile(`\bSee [^\[“].*`).FindString(markdown); dead != "" || err != nil {
		t.Errorf("%q is no link; %v", dead, err)
	}
}
