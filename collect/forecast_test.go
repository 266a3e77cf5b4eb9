package collect

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/results"
	"infercard/internal/sim"
)

// asVLLM makes the simulator pass for vLLM of a version. With none, it does not answer.
func asVLLM(version *atomic.Value) http.HandlerFunc {
	simulator := sim.New(healthy)
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case version.Load() == "":
			http.Error(w, "gone", http.StatusForbidden)
		case r.URL.Path == "/version":
			fmt.Fprintf(w, `{"version": %q}`, version.Load())
		case r.URL.Path == "/v1/models":
			fmt.Fprint(w, `{"data": [{"id": "simulated-model", "owned_by": "vllm"}]}`)
		default:
			simulator.ServeHTTP(w, r)
		}
	}
}

func TestAnAttachedServerIsFinishedOnlyForItsVersion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var version atomic.Value
		version.Store("0.11.0")
		q := &quiz{fixture: newFixture(t, asVLLM(&version))}
		q.collect(threeLevels)
		for _, c := range []struct {
			version, says, labels string
			finished              bool
		}{
			{version: "0.11.0", says: "server: finished for vLLM 0.11.0\n", finished: true},
			{version: "0.11.0", says: "server: roughly", labels: `labels = { kv = "fp8" }`},
			{version: "0.12.0", says: "server: roughly"},
			{version: "", says: "nothing is left for vLLM 0.11.0, but the server's version is not known"},
		} {
			version.Store(c.version)
			text := q.dryRun(threeLevels, c.labels)
			if q.forecast(threeLevels, c.labels).Finished != c.finished || !strings.Contains(text, c.says) {
				t.Errorf("%+v:\n%s", c, text)
			}
		}
	})
}

func TestADryRunReportsWhatCollectRefuses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQuiz(t)
		const mistaken = threeLevels + `; key_env = "NO_KEY"; after_save = ["no-such-program"]`
		refusal := q.try(t.Context(), mistaken).Err.Error()
		text := q.dryRun(mistaken)
		for line := range strings.SplitSeq(refusal, "\n") {
			if !strings.Contains(text, line) || !strings.Contains(text, "roughly") {
				t.Errorf("no %q, or no estimate, in:\n%s", line, text)
			}
		}
		if strings.Count(refusal, "\n") != 1 {
			t.Errorf("want two mistakes, got %s", refusal)
		}
	})
}

func TestATaskWhoseDataIsElsewhereIsFinishedOnAnAssumption(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQuiz(t)
		const task = `tasks = "quiz.toml"; profiles = []`
		q.collect(task, "limit = 5")
		if err := os.Remove(filepath.Join(q.options.Cache, "quiz.jsonl")); err != nil {
			t.Fatal(err)
		}
		got := q.forecast(task, "limit = 5")
		if !got.Finished || !slices.Equal(got.Assumes, []string{"questions in quiz"}) {
			t.Errorf("got %q", got.Standing())
		}
		for _, more := range []string{"limit = 6", "limit = 5; sampling = { top_k = 5 }"} {
			if q.forecast(task, more).Finished {
				t.Errorf("finished with %s", more)
			}
		}
	})
}

// work is all that the stored runs hold of measurements and of how far they got.
func (q *quiz) work() (text string) {
	for _, run := range q.runs() {
		text += fmt.Sprintln(run.Run.RunID, len(run.Levels))
		for _, score := range run.Scores {
			text += fmt.Sprintln(score.Task, score.Verdicts)
		}
	}
	return text + fmt.Sprint(q.asked.Load())
}

func (q *quiz) unfinishedRuns() (n int) {
	for _, run := range q.runs() {
		isLeft := func(note results.ProfileNote) bool { return note.Status == results.Unfinished }
		if run.Run.Status != results.Complete {
			n++
		}
		if slices.ContainsFunc(run.Run.Profiles, isLeft) {
			n++
		}
	}
	return n
}

func TestAForecastIsFinishedJustWhenCollectFindsNothingToDo(t *testing.T) {
	choices := map[string][]string{
		"labels":    {"", `labels = { kv = "fp8" }`},
		"slo":       {`slo = { ttft_p90 = "60ms" }`, `slo = { ttft_p90 = "10ms" }`},
		"price":     {"", "price = 2"},
		"loads":     {"users = [1, 2]", "users = 1", "users = [1, 3]", "users = 1; repeats = 2", "rates = [4]"},
		"window":    {`duration = "1s"`, `duration = "2s"`},
		"profiles":  {`profiles = "p-20-16"`, `profiles = ["p-20-16", "p-30-4"]`},
		"tasks":     {`tasks = "quiz.toml"`, ""},
		"limit":     {"limit = 4", "limit = 2", "limit = 6"},
		"seed":      {"", "seed = 1"},
		"sampling":  {"", "sampling = { top_k = 5 }"},
		"precision": {"", `precision = "fp8"`},
		"body":      {"", "body = { top_p = 0.5 }"},
	}
	keys := slices.Sorted(maps.Keys(choices))
	answers := map[bool]int{}
	for seed := range uint64(6) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			q := newQuiz(t)
			settings := make([]string, len(keys))
			for i, key := range keys {
				settings[i] = choices[key][0]
			}
			for range 12 {
				i := random.IntN(len(keys))
				settings[i] = choices[keys[i]][random.IntN(len(choices[keys[i]]))]
				if random.IntN(4) == 0 {
					ctx, interrupt := context.WithTimeout(t.Context(), time.Duration(random.IntN(4000))*ms)
					q.try(ctx, settings...)
					interrupt()
					time.Sleep(time.Second)
					continue
				}
				isFinished := q.forecast(settings...).Finished
				work, unfinished := q.work(), q.unfinishedRuns()
				q.collect(settings...)
				hasMeasured := q.work() != work
				hasClosed := q.unfinishedRuns() < unfinished
				if isFinished && hasMeasured || !isFinished && !hasMeasured && !hasClosed {
					t.Fatalf("seed %d: finished is %v for %q\n%s", seed, isFinished, settings, q.output())
				}
				if !q.forecast(settings...).Finished {
					t.Fatalf("seed %d: not finished after collect: %q\n%s", seed, settings, q.output())
				}
				answers[isFinished]++
			}
		})
	}
	if answers[true] < 10 || answers[false] < 10 {
		t.Errorf("the draws are one-sided: %v", answers)
	}
}
