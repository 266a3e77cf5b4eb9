package compare

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/results"
)

func several(stored ...results.Stored) SideBySide {
	var runs []Run
	for _, s := range stored {
		runs = append(runs, NewRun(judge.New(s, judge.Terms{})))
	}
	return Several(runs)
}

func priced(price float64, levels ...results.Level) results.Stored {
	stored := run(levels...)
	stored.Run.PricePerHour = &price
	return stored
}

func named(name string, l results.Level) results.Level {
	l.Profile, l.Input = name, name
	return l
}

func TestSeveralRunsAreRankedInWhatTheyShare(t *testing.T) {
	other := priced(1, named("long", level(8, 100)))
	s := several(priced(3, level(8, 100)), other, priced(2, level(8, 100)), priced(1, level(8, 9000)))
	var order []string
	for _, row := range s.Workloads[0].Rows {
		order = append(order, row.Rank+row.Letter)
	}
	if len(s.Workloads) != 1 || !slices.Equal(order, []string{"1C", "2A", "–D"}) {
		t.Errorf("got %v of %+v", order, s.Workloads)
	}
	if answer := s.Answers()[0]; !strings.HasPrefix(answer, "chat: C is first by cost, within the SLO (") {
		t.Errorf("got %q", answer)
	}
	if !slices.Contains(s.Warnings, "B ran long in a way that no other run did, so it is not compared.") {
		t.Errorf("got %q", s.Warnings)
	}
	encoded, err := json.Marshal(s)
	text := string(encoded)
	if err != nil || !strings.Contains(text, `"tasks":[]`) || !strings.Contains(text, `"load":null`) {
		t.Errorf("got %s, %v", encoded, err)
	}
}

func scoring(right int) results.Stored {
	const questions = 200
	score := results.Score{Task: "t", Metric: "m", Headline: true, N: new(questions)}
	score.Score = new(float64(right) / questions)
	score.Verdicts = strings.Repeat("1", right) + strings.Repeat("0", questions-right)
	stored := run()
	stored.Scores = []results.Score{score}
	return stored
}

func TestTheBestScoreMustBeatEveryOther(t *testing.T) {
	for third, want := range map[int]string{120: "B is better than each", 148: "of B, cannot be told from that of C."} {
		if got := several(scoring(100), scoring(150), scoring(third)).Tasks[0].Answer; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestASummarySaysNoMoreThanIsKnown(t *testing.T) {
	two := []results.Level{named("one", level(8, 100)), named("two", level(8, 100))}
	neverCalls := scoring(40)
	neverCalls.Scores[0].Called = new(0)
	example := priced(1, level(8, 100))
	example.Run.ExamplePrice = new(true)
	onlyMeans := level(8, 0)
	onlyMeans.TTFT, onlyMeans.ITL = results.Latency{Mean: new(100.0)}, results.Latency{}
	onlyMeans.TPOT.Mean = new(10.0)
	cases := []struct {
		a, b results.Stored
		want string
	}{
		{run(two...), run(level(8, 9000)), "Capacity Not known: the runs have no workload in common."},
		{run(level(8, 9000)), run(two...), "Capacity Not known: the runs have no workload in common."},
		{run(two[0]), run(level(8, 9000)), "The workloads differ: one in A, against chat in B."},
		{run(two...), run(two...), "Cost Not known: a run has no price"},
		{priced(1, two...), priced(1, two[0], named("two", level(8, 9000))), "Cost Known for 1 of 2 workloads"},
		{run(level(8, 100)), run(level(1, 100), level(2, 9000)), "against 1 user."},
		{scoring(40), neverCalls, "B: t: no reply called a tool."},
		{example, example, "A: The price is only an example"},
		{run(onlyMeans), run(onlyMeans), "A holds ≥ 8 users"},
	}
	for _, test := range cases {
		c := compare(test.a, test.b)
		lines := c.Warnings
		for _, v := range c.Verdicts {
			lines = append(lines, v.Topic+" "+v.Text)
		}
		if got := strings.Join(lines, "\n"); !strings.Contains(got, test.want) {
			t.Errorf("no %q in\n%s", test.want, got)
		}
	}
}
