package collect

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"infercard/internal/card"
	"infercard/internal/engine"
	"infercard/internal/judge"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/sim/simtest"
)

const ms = time.Millisecond

// healthy takes 50 ms to the first token and 10 ms to each other: 200 ms for 16.
var healthy = sim.Config{TTFT: 50 * ms, ITL: 10 * ms}

// A fixture collects from a server in memory. Under synctest its times are exact.
type fixture struct {
	t       *testing.T
	server  *simtest.Server
	options Options
	env     map[string]string

	mu     sync.Mutex
	log    []string
	onLine func(string)
}

func newFixture(t *testing.T, handler http.Handler) *fixture {
	f := &fixture{
		t:      t,
		server: simtest.Serve(t, handler),
		env:    map[string]string{"CUDA_VISIBLE_DEVICES": "-1"},
	}
	f.options = Options{
		Results:  t.TempDir(),
		Cache:    t.TempDir(),
		Progress: f,
		Dial:     f.server.Dial,
		Getenv:   func(name string) string { return f.env[name] },
	}
	return f
}

// realNetworkOptions are for a server on a real port, with an empty environment.
func realNetworkOptions(t testing.TB) Options {
	return Options{
		Results:  t.TempDir(),
		Cache:    t.TempDir(),
		Progress: &fixture{},
		Getenv:   func(string) string { return "" },
	}
}

func (f *fixture) Status(string, ...any) {}

func (f *fixture) Line(format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	line := fmt.Sprintf(format, args...)
	f.log = append(f.log, line)
	if f.onLine != nil {
		f.onLine(line)
	}
}

func (f *fixture) output() string { return strings.Join(f.log, "\n") }

func (f *fixture) said(text string) bool { return strings.Contains(f.output(), text) }

// try collects a plan whose one attach entry has these settings. A semicolon parts them as a new line does.
func (f *fixture) try(ctx context.Context, settings ...string) (outcome Outcome) {
	f.t.Helper()
	path := filepath.Join(f.options.Cache, "infercard.toml")
	lines := strings.ReplaceAll(strings.Join(settings, "\n"), "; ", "\n")
	write(f.t, path, "[attach.server]\nurl = \""+simtest.URL+"\"\n"+lines)
	p, err := plan.Read(path, nil)
	if err != nil {
		f.t.Fatal(err)
	}
	if err := Run(ctx, p.Pairs, f.options, func(o Outcome) { outcome = o }); err != nil {
		outcome.Err = err
	}
	return outcome
}

func (f *fixture) collect(settings ...string) card.Card {
	f.t.Helper()
	outcome := f.try(f.t.Context(), settings...)
	if outcome.Err != nil {
		f.t.Fatalf("%v\n%s", outcome.Err, f.output())
	}
	return cardOf(read(f.t, outcome.Dir))
}

func cardOf(stored results.Stored) card.Card {
	return card.Of(stored, judge.Terms{}, engine.About(stored.Run))
}

// firstLevel collects, and returns the first level of the first profile.
func (f *fixture) firstLevel(settings ...string) judge.Level {
	f.t.Helper()
	return f.collect(settings...).Explained[0].Levels[0]
}

func (f *fixture) runs() (runs []results.Stored) {
	dirs, _ := results.Dirs(f.options.Results)
	for _, dir := range dirs {
		runs = append(runs, read(f.t, dir))
	}
	return runs
}

func (f *fixture) raw() results.Raw {
	f.t.Helper()
	raw, err := f.runs()[0].ReadRaw()
	if err != nil {
		f.t.Fatal(err)
	}
	return raw
}

func read(t *testing.T, dir string) results.Stored {
	t.Helper()
	stored, err := results.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// expect checks a level's columns, by name.
func expect(t *testing.T, level judge.Level, want map[string]float64) {
	t.Helper()
	for name, value := range want {
		got := results.ColumnNamed[judge.Level](name).Number(level)
		if got == nil {
			t.Errorf("%s is null, want %v", name, value)
			continue
		}
		if math.Abs(*got-value) > 1e-9*math.Abs(value) {
			t.Errorf("%s = %v, want %v", name, *got, value)
		}
	}
}
