package reproduce_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/plan"
	"infercard/internal/reproduce"
	"infercard/internal/results"
	"infercard/internal/task"
)

const original = `
[attach.server]
url = "http://localhost:8000"
profiles = ["chat-128-128", "a \"spread\"", "open", "burst", "embed", "seeing"]
tasks = ["gsm8k"]
limit = 50
seed = 7
thinking = false
sampling = { temperature = 0.6, reasoning_effort = "low" }
users = [1, 8]
[profile."a \"spread\""]
input = { mean = 500, sd = 100, min = 200, max = 900 }
output = { min = 10, max = 90 }
shared_prefix = 100
endpoint = "completions"
warmup = "1.5s"
duration = "20s"
slo = { tpot_p99 = "80ms" }
[profile.open]
input = 64
output = 8
rates = [0.5, 2]
arrivals = "constant"
[profile.burst]
input = 64
output = 9
start = "burst"
requests = 40
[profile.embed]
endpoint = "embeddings"
input = 64
batch = [1, 4]
[profile.seeing]
input = 64
output = 10
image = { width = 320, height = 240, count = 2 }
`

func pairOf(t *testing.T, text string) plan.Pair {
	t.Helper()
	file := filepath.Join(t.TempDir(), plan.DefaultPath)
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	p, err := plan.Read(file, nil)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return p.Pairs[0]
}

// levelsOf gives a level, with no figures, for each load and batch size of a profile.
func levelsOf(profile plan.Profile) (levels []results.Level) {
	note := profile.Note()
	for _, load := range profile.Given() {
		for _, batch := range profile.Batches() {
			l := results.Level{Profile: note.Name, Protocol: note.Protocol, Window: note.Window}
			if len(profile.Rates) > 0 {
				l.Rate = &load
			} else {
				l.Users = new(int(load))
			}
			if batch > 0 {
				l.Batch = &batch
			}
			levels = append(levels, l)
		}
	}
	return levels
}

func measureTheSame(a, b plan.Profile) bool {
	sameLoads := slices.Equal(a.Given(), b.Given()) && slices.Equal(a.Batches(), b.Batches())
	return sameLoads && reflect.DeepEqual(a.Note(), b.Note())
}

func TestTheCardsPlanMeasuresTheSameAgain(t *testing.T) {
	want := pairOf(t, original)
	sampling := want.StatedSampling.WithDefaults().WithDefaults().String()
	score := results.Score{Task: "gsm8k", Headline: true, NPlanned: new(50), NTotal: new(1319), Sampling: sampling}
	stored := results.Stored{Scores: []results.Score{score}}
	for _, profile := range want.Profiles {
		stored.Run.SetProfile(profile.Note())
		for _, l := range levelsOf(profile) {
			l.Seed = want.Seed
			stored.Levels = append(stored.Levels, l)
		}
	}
	got := pairOf(t, reproduce.Plan(judge.New(stored, judge.Terms{}), task.BuiltIn()))
	if !slices.EqualFunc(got.Profiles, want.Profiles, measureTheSame) {
		t.Errorf("got %+v\nwant %+v", got.Profiles, want.Profiles)
	}
	sameSampling := got.StatedSampling.WithDefaults().WithDefaults().String() == sampling
	if got.Tasks[0].Name != "gsm8k" || got.Limit != 50 || got.Seed != 7 || !sameSampling {
		t.Errorf("got %+v", got)
	}

	stored.Scores[0].Task = "triage"
	text := reproduce.Plan(judge.New(stored, judge.Terms{}), task.BuiltIn())
	if !strings.Contains(text, `tasks = ["triage.toml"] # a .toml file is the publisher's own`) {
		t.Errorf("a task of one's own is not explained:\n%s", text)
	}
}
