package collect

import (
	"context"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/board"
	"infercard/internal/compare"
	"infercard/internal/plan"
	"infercard/internal/reproduce"
	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/terminal"
)

const calibrationOnly = `profiles = "calibration"`

// fourSlots keeps a calibration small.
var fourSlots = sim.Config{TTFT: 20 * ms, ITL: 30 * ms, Prefill: ms / 10, Slowdown: ms, Slots: 4, MaxLen: 2048}

// hidingContext serves as a server does that says nothing of itself.
func hidingContext(config sim.Config) http.HandlerFunc {
	simulator := sim.New(config)
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			simulator.ServeHTTP(w, r)
		} else if r.URL.Path == "/v1/models" {
			_, _ = w.Write([]byte(`{"data": [{"id": "simulated-model"}]}`))
		} else {
			http.NotFound(w, r)
		}
	}
}

func TestACalibrationSuitsItsServer(t *testing.T) {
	gpu := sim.Config{TTFT: 15 * ms, ITL: 7 * ms, Prefill: 30 * time.Microsecond, Slowdown: 20 * time.Microsecond}
	cpu := sim.Config{TTFT: 50 * ms, ITL: 60 * ms, Prefill: 6 * ms, Slowdown: 30 * ms, Slots: 4, MaxLen: 2048}
	short := fourSlots
	short.MaxLen = 512
	for name, c := range map[string]struct {
		server  http.Handler
		longest string
		within  time.Duration
	}{
		"a GPU":            {sim.New(gpu), "8192", time.Minute},
		"a CPU":            {sim.New(cpu), "1000", 3 * time.Minute},
		"a short context":  {sim.New(short), "416", 2 * time.Minute},
		"a hidden context": {hidingContext(fourSlots), "1952", 3 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFixture(t, c.server)
				began := time.Now()
				got := f.collect(calibrationOnly, `users = 3; duration = "1h"; repeats = 5; slo = { ttft_p99 = "1ms" }`)
				took := time.Since(began)
				levels := f.runs()[0].Levels
				t.Logf("%d levels in %v", len(levels), took)
				if took > c.within || len(levels) < 8 || len(got.Profiles) < 4 || levels[2].Input != c.longest {
					t.Errorf("took %v:\n%s", took, f.output())
				}
				for _, p := range got.Profiles {
					for _, level := range p.Levels {
						if level.IsVoid() || level.Failing() || level.Stopped != "" || p.Status != results.Complete {
							t.Errorf("a fit cannot use %s at %s: %v", p.Name, level.Name(), level.Warnings)
						}
					}
				}
			})
		})
	}
}

func TestAKilledCalibrationGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		whole := newFixture(t, sim.New(fourSlots))
		whole.collect(calibrationOnly)
		q := &quiz{fixture: newFixture(t, sim.New(fourSlots))}
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
		defer cancel()
		q.try(ctx, calibrationOnly)
		if f := q.forecast(calibrationOnly); f.Finished || !f.Begun {
			t.Errorf("after the kill: %+v", f)
		}
		q.collect(calibrationOnly)
		q.collect(calibrationOnly)
		runs := q.runs()
		isSame := len(runs) == 1 && len(runs[0].Levels) == len(whole.runs()[0].Levels)
		if !isSame || !q.said("calibration: already measured") || !q.forecast(calibrationOnly).Finished {
			t.Error(q.output())
		}
	})
}

func TestACalibrationIsOnItsCardAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(fourSlots))
		const usual = `users = 1; duration = "2s"`
		both := f.collect(`profiles = ["calibration", "p-20-16"]`, usual)
		f.options.Fresh = true
		alone := f.collect(calibrationOnly)
		plain := f.collect(`profiles = "p-20-16"`, usual)

		boards := board.Boards([]*board.Digest{board.NewDigest(alone), board.NewDigest(both)})
		if len(boards) != 1 || boards[0].Rows[0].Run.RunID != both.Run.RunID {
			t.Errorf("boards: %+v", boards)
		}
		gate := compare.NewGate(both.Judged, plain.Judged, 0.05)
		if gate.Outcome != compare.GatePass || len(compare.NewRun(both.Judged).Profiles) != 1 {
			t.Errorf("gate: %+v", gate)
		}
		previous, err := results.Find(f.options.Results, "server@previous")
		if filepath.Base(previous) != both.Run.RunID {
			t.Errorf("the previous run is %s (%v)", previous, err)
		}
		if written := reproduce.Plan(both.Judged, nil); !strings.Contains(written, `["p-20-16", "calibration"]`) {
			t.Error(written)
		}
		var text strings.Builder
		_ = terminal.Card(&text, alone)
		ending := "infercard predict " + alone.Run.RunID + " --profile chat-512-128\n"
		printed := text.String()
		if !strings.Contains(printed, "calibration:64-16") || !strings.HasSuffix(printed, ending) ||
			regexp.MustCompile(`within SLO|pass|under-driven|cannot be read`).MatchString(printed) {
			t.Error(printed)
		}
	})
}

func TestACalibrationIsRefusedWhereItTellsNothing(t *testing.T) {
	for settings, says := range map[string]string{
		`token_price = { input = 1, output = 2 }`: "paid by the token",
		`endpoint = "embeddings"`:                 "not for embeddings",
	} {
		path := filepath.Join(t.TempDir(), "infercard.toml")
		write(t, path, "[attach.api]\nurl = \"http://localhost:8000\"\n"+calibrationOnly+"\n"+settings)
		if _, err := plan.Read(path, nil); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: %v", settings, err)
		}
	}
}

func TestADryRunIsTimedByAFit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := fourSlots
		slow.ITL = 200 * ms
		q := &quiz{fixture: newFixture(t, sim.New(slow))}
		const work = `profiles = "p-200-400"; users = [1, 4]`
		guessed := q.forecast(work)
		runID := q.collect(calibrationOnly).Run.RunID
		fitted, text := q.forecast(work), q.dryRun(work)
		began := time.Now()
		q.collect(work)
		took := time.Since(began)
		t.Logf("guessed %v, fitted %v, took %v", guessed.Time, fitted.Time, took)
		isClose := (fitted.Time - took).Abs() < took/10
		if guessed.FittedTo != "" || !strings.Contains(text, "from a fit to "+runID) || !isClose {
			t.Errorf("foresaw %v, and took %v:\n%s", fitted.Time, took, text)
		}
		if other := q.forecast(work, `labels = { kv = "fp8" }`); other.FittedTo != "" {
			t.Errorf("another setup is timed by %s", other.FittedTo)
		}
	})
}
