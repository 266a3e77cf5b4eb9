package main

import (
	"encoding/json"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"infercard/internal/results"
	"infercard/internal/testenv"
)

func TestFromURLToSite(t *testing.T) {
	f := newFolder(t)
	config := quick
	config.Key, config.Faults = "sk-very-secret", map[string]int{"cut-stream": 25}
	url := serve(t, config)
	f.env = append(f.env, "INFERCARD_API_KEY="+config.Key)
	card, _ := f.run(exitDone, "collect --profile chat-32-8 --users 1,4 --start burst --price 2 --hardware lab --url", url)
	contains(t, card, "Max concurrent users:", "burst start", "Simulated")

	id := f.runs()[0].Run.RunID
	var shown struct {
		Profiles []struct{ Levels []map[string]any }
	}
	text, _ := f.run(exitDone, "show --json", id)
	if err := json.Unmarshal([]byte(text), &shown); err != nil || shown.Profiles[0].Levels[1]["users"] != 4.0 || shown.Profiles[0].Levels[1]["slo"] != "fail" {
		t.Fatalf("%v in %s", err, text)
	}
	f.run(exitDone, "render")
	contains(t, f.read("public/runs/"+id+"/index.html"), "chat-32-8", "requests.parquet")

	_ = filepath.WalkDir(f.dir, func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), config.Key) || strings.Contains(string(data), url[len("http://"):]) {
			t.Errorf("%s holds the key or the address", path)
		}
		return nil
	})
	if f.run(exitDone, "collect --profile chat-32-8 --users 1 --start burst --price 2 --hardware lab --url", url); len(f.runs()) != 2 {
		t.Error("--url continued a finished run")
	}
	t.Run("DuckDB and pandas agree", func(t *testing.T) {
		if out := python(t, "testdata/recompute.py", f.dir); out != "80" { // five levels, the site's copies included
			t.Errorf("compared %s figures, want 80", out)
		}
	})
}

func python(t *testing.T, args ...string) string {
	t.Helper()
	program := testenv.Program(t, "python3")
	if exec.Command(program, "-c", "import duckdb, pandas, pyarrow").Run() != nil {
		testenv.Missing(t, "needs Python with duckdb, pandas and pyarrow")
	}
	out, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestInitWritesAPlanThatWorksAndKeepsFiles(t *testing.T) {
	f := newFolder(t)
	f.write("content/about.md", "mine")
	f.run(exitDone, "init")
	out, _ := f.run(exitDone, "collect --dry-run --price 2")
	contains(t, out, "qwen3-8b-fp8-h100: roughly", "vllm serve Qwen/Qwen3-8B", `'{"enable_thinking":false}'`, "2 pairs", " and $")
	if f.run(exitDone, "render"); f.read("content/about.md") != "mine" || len(f.runs()) > 0 {
		t.Error("init replaced a file, or a dry run stored something")
	}
}

func TestBadInputExitsWith2(t *testing.T) {
	f := newFolder(t)
	for line, want := range map[string]string{
		"colect":                                 "Did you mean this?",
		"collect --nope":                         "infercard collect --help",
		"collect":                                "infercard init",
		"collect --url 127.0.0.1:1 --users 0":    "--users",
		"collect --url 127.0.0.1:1 --task gsm8k": "HF_HUB_OFFLINE",
		"check --results nowhere":                "no folder nowhere",
		"show nothing":                           "no run",
		"render --results nowhere":               "no folder nowhere",
		"simulate --fault boom":                  "unknown fault",
	} {
		_, stderr := f.run(exitBadInput, line)
		contains(t, stderr, want)
	}
}

const launched = `
profiles = ["chat-16-4"]
users = [1, 2, 3]
duration = "300ms"
engine = { name = "simulator", args = { ttft = "5ms", itl = "2ms" } }
[model.good]
`

// listening reports whether the run's server is still there.
func listening(run results.Run) bool {
	conn, err := net.Dial("tcp", "127.0.0.1:"+regexp.MustCompile(`--port (\d+)`).FindStringSubmatch(run.LaunchCommand)[1])
	return err == nil && conn.Close() == nil
}

func TestOnePairsFailureDoesNotStopTheRest(t *testing.T) {
	f := newFolder(t)
	f.write("infercard.toml", strings.Replace(launched, "[model.good]", `[model.bad]
command = ["sh", "-c", "echo out of memory on {port}; exit 3"]
[model.good]`, 1))
	_, stderr := f.run(exitFailed, "collect")
	contains(t, stderr, "out of memory", "1 of 2 pairs failed: bad")
	if runs := f.runs(); len(runs) != 1 || runs[0].Run.Status != results.Complete || listening(runs[0].Run) {
		t.Errorf("got %+v", runs)
	}
}

func TestResumeAfterASignal(t *testing.T) {
	for signal, code := range map[syscall.Signal]int{syscall.SIGINT: exitInterrupted, syscall.SIGTERM: exitInterrupted, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			f := newFolder(t)
			f.write("infercard.toml", launched)
			first := f.start("collect")
			f.until("a level", func() bool { return len(f.runs()) == 1 && len(f.runs()[0].Levels) > 0 })
			_ = first.Process.Signal(signal)
			f.wait(first, code)
			before := f.runs()[0]
			if listening(before.Run) != (signal == syscall.SIGKILL) {
				t.Errorf("the server's being there is %v", listening(before.Run))
			}
			f.run(exitDone, "collect")
			after := f.runs()
			if len(after) != 1 || len(after[0].Levels) != 3 || after[0].Levels[0].Salt != before.Levels[0].Salt || listening(before.Run) {
				t.Errorf("%d runs and %d levels; the first server's being there is %v", len(after), len(after[0].Levels), listening(before.Run))
			}
		})
	}
}
