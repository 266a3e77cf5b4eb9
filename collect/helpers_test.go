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
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/sim/simtest"
)

const ms = time.Millisecond

// healthy takes 50 ms to the first token and 10 ms to each other: 200 ms for 16.
var healthy = sim.Config{TTFT: 50 * ms, ITL: 10 * ms}

// A bench collects from a server in memory. Under synctest its times are exact.
type bench struct {
	t       *testing.T
	server  *simtest.Server
	options Options
	env     map[string]string

	mu     sync.Mutex
	log    []string
	onLine func(string)
}

func newBench(t *testing.T, handler http.Handler) *bench {
	b := &bench{t: t, server: simtest.Serve(t, handler), env: map[string]string{"CUDA_VISIBLE_DEVICES": "-1"}}
	b.options = Options{Results: t.TempDir(), Cache: t.TempDir(), Progress: b, Dial: b.server.Dial, Getenv: func(name string) string { return b.env[name] }}
	return b
}

func (b *bench) Status(string, ...any) {}

func (b *bench) Line(format string, args ...any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.log = append(b.log, fmt.Sprintf(format, args...)); b.onLine != nil {
		b.onLine(b.log[len(b.log)-1])
	}
}

func (b *bench) said(text string) bool { return strings.Contains(strings.Join(b.log, "\n"), text) }

// try collects a plan whose one attach entry has these settings.
func (b *bench) try(ctx context.Context, settings string) (outcome Outcome) {
	b.t.Helper()
	path := filepath.Join(b.options.Cache, "infercard.toml")
	write(b.t, path, "[attach.server]\nurl = \""+simtest.URL+"\"\n"+strings.ReplaceAll(settings, "; ", "\n"))
	p, err := plan.Read(path, nil)
	if err != nil {
		b.t.Fatal(err)
	}
	if err := Run(ctx, p.Pairs, b.options, func(o Outcome) { outcome = o }); err != nil {
		outcome.Err = err
	}
	return outcome
}

func (b *bench) collect(settings string) card.Card {
	b.t.Helper()
	outcome := b.try(b.t.Context(), settings)
	if outcome.Err != nil {
		b.t.Fatalf("%v\n%s", outcome.Err, strings.Join(b.log, "\n"))
	}
	return card.New(read(b.t, outcome.Dir), card.Terms{})
}

func (b *bench) runs() (runs []results.Stored) {
	dirs, _ := results.Dirs(b.options.Results)
	for _, dir := range dirs {
		runs = append(runs, read(b.t, dir))
	}
	return runs
}

func (b *bench) raw() results.Raw {
	b.t.Helper()
	raw, err := b.runs()[0].ReadRaw()
	if err != nil {
		b.t.Fatal(err)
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
func expect(t *testing.T, level card.Level, want map[string]float64) {
	t.Helper()
	for name, value := range want {
		if got := results.ColumnNamed[card.Level](name).Number(level); got == nil {
			t.Errorf("%s is null, want %v", name, value)
		} else if math.Abs(*got-value) > 1e-9*math.Abs(value) {
			t.Errorf("%s = %v, want %v", name, *got, value)
		}
	}
}
