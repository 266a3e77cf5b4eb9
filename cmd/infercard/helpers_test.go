package main

import (
	"bytes"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"infercard/internal/results"
	"infercard/internal/sim"
)

// TestMain lets the test binary stand in for infercard, so that tests can signal it and it can launch itself.
func TestMain(m *testing.M) {
	if os.Getenv("INFERCARD_TEST_AS_MAIN") != "" {
		main()
	}
	os.Exit(m.Run())
}

// A folder is an empty place in which a user runs the program.
type folder struct {
	t   *testing.T
	dir string
	env []string
}

func newFolder(t *testing.T) *folder {
	t.Parallel()
	dir, cache := t.TempDir(), t.TempDir()
	env := append(os.Environ(), "INFERCARD_TEST_AS_MAIN=1", "HF_HUB_OFFLINE=1", "INFERCARD_CACHE="+cache)
	env = append(env, "XDG_CONFIG_HOME="+cache)
	return &folder{t: t, dir: dir, env: env}
}

func (f *folder) write(name, text string) {
	f.t.Helper()
	path := filepath.Join(f.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		f.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		f.t.Fatal(err)
	}
}

func (f *folder) read(name string) string {
	f.t.Helper()
	text, err := os.ReadFile(filepath.Join(f.dir, name))
	if err != nil {
		f.t.Fatal(err)
	}
	return string(text)
}

type running struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func (f *folder) start(line string, more ...string) *running {
	f.t.Helper()
	self, _ := os.Executable()
	return f.launch(self, append(strings.Fields(line), more...)...)
}

// startUnder starts the program with the shell's ulimit set as given.
func (f *folder) startUnder(limit, line string) *running {
	f.t.Helper()
	self, _ := os.Executable()
	return f.launch("sh", "-c", "ulimit "+limit+` && exec "$0" `+line, self)
}

func (f *folder) launch(program string, args ...string) *running {
	f.t.Helper()
	r := &running{Cmd: exec.CommandContext(f.t.Context(), program, args...)}
	r.Dir = f.dir
	r.Env = f.env
	r.Stdout = &r.stdout
	r.Stderr = &r.stderr
	r.Cancel = func() error { return r.Process.Signal(os.Interrupt) }
	r.WaitDelay = 30 * time.Second
	if err := r.Start(); err != nil {
		f.t.Fatal(err)
	}
	return r
}

func (f *folder) wait(r *running, code int) (stdout, stderr string) {
	f.t.Helper()
	err := r.Wait()
	if r.ProcessState.ExitCode() != code {
		f.t.Fatalf("%v: %v, want exit code %d\n%s", r.Args[1:], err, code, &r.stderr)
	}
	return r.stdout.String(), r.stderr.String()
}

func (f *folder) run(code int, line string, more ...string) (stdout, stderr string) {
	f.t.Helper()
	return f.wait(f.start(line, more...), code)
}

func (f *folder) runs() (runs []results.Stored) {
	f.t.Helper()
	dirs, _ := results.Dirs(filepath.Join(f.dir, defaultResults))
	for _, dir := range dirs {
		stored, err := results.Read(dir)
		if err != nil {
			f.t.Fatal(err)
		}
		runs = append(runs, stored)
	}
	return runs
}

func (f *folder) until(what string, holds func() bool) {
	f.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for !holds() {
		if time.Now().After(deadline) {
			f.t.Fatal("gave up waiting for", what)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

var quick = sim.Config{TTFT: 5 * time.Millisecond, ITL: 2 * time.Millisecond}

func serve(t *testing.T, config sim.Config) string {
	server := httptest.NewServer(sim.New(config))
	t.Cleanup(server.Close)
	return server.URL
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

// firstTries leaves out the levels that were measured again to remove a doubt, as happens on a busy machine.
func firstTries(run results.Stored) []results.Level {
	return slices.DeleteFunc(slices.Clone(run.Levels), func(l results.Level) bool { return l.Retry != nil })
}
