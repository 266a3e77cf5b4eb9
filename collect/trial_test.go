package collect

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/check"
	"infercard/internal/plan"
	"infercard/internal/redact"
	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/sim/simtest"
	"infercard/internal/task"
)

// A quiz is a fixture with a task of forty questions, which counts those that are asked.
type quiz struct {
	*fixture
	asked atomic.Int32
}

const quizAndLoad = `tasks = "quiz.toml"; concurrency = 2; profiles = "p-20-16"`

func newQuiz(t *testing.T) *quiz {
	q := &quiz{}
	config := threeInFour(new(atomic.Int32))
	reply := config.Reply
	config.Reply = func(question string) string {
		if strings.Contains(question, "twice") {
			q.asked.Add(1)
		}
		return reply(question)
	}
	q.fixture = newFixture(t, sim.New(config))
	var rows strings.Builder
	for n := range 40 {
		fmt.Fprintf(&rows, `{"question": "What is twice %d?", "answer": "%d"}`+"\n", n, 2*n)
	}
	write(t, filepath.Join(q.options.Cache, "quiz.jsonl"), rows.String())
	q.setPrompt("Question: {{question}}")
	return q
}

func (q *quiz) setPrompt(prompt string) {
	const task = "prompt = %q\nscorer = \"number\"\n[dataset]\nfile = \"quiz.jsonl\"\n"
	write(q.t, filepath.Join(q.options.Cache, "quiz.toml"), fmt.Sprintf(task, prompt))
}

// planned reads the plan of these settings, and collects nothing.
func (q *quiz) planned(settings ...string) []plan.Pair {
	path := filepath.Join(q.options.Cache, "infercard.toml")
	lines := strings.ReplaceAll(strings.Join(settings, "\n"), "; ", "\n")
	write(q.t, path, "[attach.server]\nurl = \""+simtest.URL+"\"\n"+lines)
	p, err := plan.Read(path, nil)
	if err != nil {
		q.t.Fatal(err)
	}
	return p.Pairs
}

// byURL collects as --url does, and is interrupted after the time given.
func (q *quiz) byURL(limit time.Duration, settings ...string) {
	pairs := q.planned(settings...)
	pairs[0].Name = ""
	ctx, interrupt := context.WithTimeout(q.t.Context(), limit)
	defer interrupt()
	_ = Run(ctx, pairs, q.options, func(Outcome) {}) // the runs tell how it went
	time.Sleep(time.Second)
}

func (q *quiz) levels() (n int) {
	for _, run := range q.runs() {
		n += len(run.Levels)
	}
	return n
}

func (q *quiz) checkAll() {
	q.t.Helper()
	graders := check.Graders{Find: func(string) *task.Task { return nil }}
	for _, run := range q.runs() {
		for _, problem := range check.Run(q.t.Context(), run.Dir, graders, redact.New("")).Problems {
			if !strings.Contains(problem, "simulated") {
				q.t.Errorf("%s: %s", run.Run.RunID, problem)
			}
		}
	}
}

func (q *quiz) dryRun(settings ...string) string {
	return DryRun(q.t.Context(), q.planned(settings...), q.options)
}

func (q *quiz) forecast(settings ...string) Forecast {
	forecasts, _ := Foresee(q.t.Context(), q.planned(settings...), q.options)
	return forecasts[0]
}

func TestATrialNeverReplacesFinishedWork(t *testing.T) {
	const load = `users = [1, 2]; duration = "2s"`
	for name, c := range map[string]struct {
		first, trial, prompt string
		runs, asked, levels  int
	}{
		"other sampling":  {first: load, trial: load + "; limit = 2; sampling = { top_k = 5 }", runs: 2, asked: 2},
		"another prompt":  {first: load, trial: load + "; limit = 2", prompt: "Say: {{question}}", runs: 2, asked: 2},
		"a smaller limit": {first: load, trial: load + "; limit = 2; seed = 3", runs: 1},
		"another sample":  {first: load + "; limit = 39", trial: load + "; limit = 39; seed = 1", runs: 2, asked: 1},
		"a short window":  {first: load, trial: `users = [1, 2]; duration = "1s"`, runs: 2, levels: 2},
		"one long level":  {first: load, trial: `users = 1; duration = "3s"`, runs: 2, levels: 1},
		"fewer users":     {first: load, trial: `users = 1; duration = "2s"`, runs: 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				q := newQuiz(t)
				before := q.collect(quizAndLoad, c.first)
				replies := q.raw().Replies
				q.asked.Store(0)
				for range 2 { // the second time, neither has anything left
					if c.prompt != "" {
						q.setPrompt(c.prompt)
					}
					q.collect(quizAndLoad, c.trial)
					q.checkAll()
					q.setPrompt("Question: {{question}}")
					if !q.forecast(quizAndLoad, c.first).Finished {
						t.Error("the first plan is no longer finished")
					}
					after := q.collect(quizAndLoad, c.first)
					sameCard := reflect.DeepEqual(after.Scores, before.Scores) && len(after.Explained[0].Levels) == 2
					if after.Run.RunID != before.Run.RunID || !sameCard {
						t.Errorf("going back gave %+v", after)
					}
				}
				if len(q.runs()) != c.runs || int(q.asked.Load()) != c.asked || q.levels() != 2+c.levels {
					t.Errorf("%d runs, %d asked, %d levels\n%s", len(q.runs()), q.asked.Load(), q.levels(), q.output())
				}
				if !reflect.DeepEqual(q.raw().Replies, replies) {
					t.Error("the first run's replies changed")
				}
			})
		})
	}
}

func TestAQuickTrialRepeatedLeavesTheLongerWindowOnTheCard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQuiz(t)
		const quick = `profiles = "p-20-16"; users = 1; duration = "1s"`
		q.collect(quick)
		q.collect(`profiles = "p-20-16"; users = 1; duration = "9s"`)
		if shown := *q.firstLevel(quick).DurationS; shown != 9 || q.levels() != 2 {
			t.Errorf("a window of %v s, and %d levels", shown, q.levels())
		}
	})
}

func TestAnInterruptedTrialLeavesAProfileComplete(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQuiz(t)
		q.collect(threeLevels)
		ctx, interrupt := context.WithTimeout(t.Context(), time.Second)
		defer interrupt()
		q.try(ctx, `profiles = "p-20-16"; users = 9; duration = "2s"`)
		if notes := q.runs()[0].Run.Profiles; notes[0].Status != results.Complete {
			t.Errorf("got %+v", notes)
		}
	})
}

func TestInterruptedWorkByURLResumesAfterOtherWork(t *testing.T) {
	const task = `tasks = "quiz.toml"; concurrency = 2; profiles = []`
	const shorter = `profiles = "p-20-16"; users = 1; duration = "1s"`
	for name, c := range map[string]struct {
		work, other   string
		after         time.Duration
		asked, levels int
	}{
		"a task, then a load":    {task, threeLevels, 700 * ms, 42, 3}, // two questions were open
		"a task, then a sample":  {task, task + "; limit = 3", 700 * ms, 45, 0},
		"a load, then a task":    {threeLevels, task, 4 * time.Second, 40, 3},
		"a load, then a shorter": {threeLevels, shorter, 4 * time.Second, 0, 4},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				q := newQuiz(t)
				q.byURL(c.after, c.work)
				q.byURL(time.Hour, c.other)
				q.byURL(time.Hour, c.work)
				q.checkAll()
				if len(q.runs()) != 2 || int(q.asked.Load()) != c.asked || q.levels() != c.levels {
					t.Errorf("%d runs, %d asked, %d levels", len(q.runs()), q.asked.Load(), q.levels())
				}
			})
		})
	}
}

func TestAnswersThatOnlyTheJournalHoldsAreSpared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQuiz(t)
		q.collect(threeLevels)
		journal := filepath.Join(q.runs()[0].Dir, results.JournalFile)
		store, err := results.Open(q.runs()[0].Dir)
		if err != nil {
			t.Fatal(err)
		}
		other := results.Sample{Task: "quiz", ID: "0", Asked: "otherwise", Outcome: results.Right}
		if err := store.AddAnswers(results.Answer{Sample: other}); err != nil {
			t.Fatal(err)
		}
		q.collect(`tasks = "quiz.toml"; profiles = []`)
		held, _ := os.ReadFile(journal)
		if len(q.runs()) != 2 || !strings.Contains(string(held), "otherwise") {
			t.Errorf("%d runs, and the journal holds %s", len(q.runs()), held)
		}
		if err := store.Close(); err != nil {
			t.Error(err)
		}
	})
}

func TestADryRunCountsWhatIsLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQuiz(t)
		const fourLevels = quizAndLoad + `; users = [1, 2, 3, 4]; duration = "2m"; price = 3600`
		says := func(want string, settings ...string) {
			t.Helper()
			if got := q.dryRun(settings...); !strings.Contains(got, want) {
				t.Errorf("no %q in:\n%s", want, got)
			}
		}
		// At a dollar a second, a level is $120.802 and a question $0.25.
		says("server: roughly 8 min, $493.21", fourLevels)
		ctx, interrupt := context.WithCancel(t.Context())
		q.afterLevel("2 users", interrupt)
		q.try(ctx, fourLevels)
		says("server: roughly 4 min left, $251.60", fourLevels)
		q.collect(fourLevels, "limit = 30")
		says("server: finished", fourLevels, "limit = 30")
		says(", $2.50", fourLevels)
		says(", $10.00", fourLevels, "sampling = { top_k = 5 }")
		says(", $493.21", fourLevels, `precision = "fp8"`)
		q.options.Fresh = true
		says(", $493.21", fourLevels)
	})
}
