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
	config.Key = "sk-very-secret"
	config.Faults = map[string]int{"cut-stream": 25}
	url := serve(t, config)
	f.env = append(f.env, "INFERCARD_API_KEY="+config.Key)
	const collect = "collect --profile chat-32-8 --start burst --price 2 --hardware lab"
	card, _ := f.run(exitDone, collect, "--users", "1,4", "--url", url)
	contains(t, card, "Max concurrent users:", "burst start", "Simulated")

	id := f.runs()[0].Run.RunID
	var shown struct {
		Profiles []struct{ Levels []map[string]any }
	}
	text, _ := f.run(exitDone, "show --json", id)
	if err := json.Unmarshal([]byte(text), &shown); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	level := shown.Profiles[0].Levels[1]
	if level["users"] != 4.0 || level["slo"] != "fail" {
		t.Fatalf("want 4 users to fail in %s", text)
	}
	f.run(exitDone, "render")
	contains(t, f.read("public/runs/"+id+"/index.html"), "chat-32-8", "requests.parquet")

	address := strings.TrimPrefix(url, "http://")
	_ = filepath.WalkDir(f.dir, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		if strings.Contains(string(data), config.Key) || strings.Contains(string(data), address) {
			t.Errorf("%s holds the key or the address", path)
		}
		return nil
	})
	f.run(exitDone, collect, "--users", "1", "--url", url)
	if len(f.runs()) != 2 {
		t.Error("--url continued a finished run")
	}
	t.Run("DuckDB and pandas agree", func(t *testing.T) {
		out := python(t, "testdata/recompute.py", f.dir)
		if out != "128" { // eight levels, with the repeats of 1 user and the site's copies
			t.Errorf("compared %s figures, want 128", out)
		}
	})
}

func python(t *testing.T, args ...string) string {
	t.Helper()
	program := testenv.Program(t, "python3")
	if err := exec.Command(program, "-c", "import duckdb, pandas, pyarrow").Run(); err != nil {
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
	contains(t, out, "qwen3-8b-fp8-h100: roughly", "2 pairs", " and $")
	contains(t, out, "vllm serve Qwen/Qwen3-8B", `'{"enable_thinking":false}'`)
	f.run(exitDone, "render")
	if f.read("content/about.md") != "mine" || len(f.runs()) > 0 {
		t.Error("init replaced a file, or a dry run stored something")
	}
}

func TestBadInputExitsWith2(t *testing.T) {
	f := newFolder(t)
	messages := map[string]string{
		"colect":                                 "Did you mean this?",
		"collect --nope":                         "infercard collect --help",
		"collect":                                "infercard init",
		"collect --url 127.0.0.1:1 --users 0":    "--users",
		"collect --url 127.0.0.1:1 --task gsm8k": "HF_HUB_OFFLINE",
		"check --results nowhere":                "no folder nowhere",
		"show nothing":                           "no run",
		"render --results nowhere":               "no folder nowhere",
		"simulate --fault boom":                  "unknown fault",
	}
	for line, want := range messages {
		_, stderr := f.run(exitBadInput, line)
		contains(t, stderr, want)
	}
}

const launchedPlan = `
profiles = ["chat-16-4"]
users = [1, 2, 3]
duration = "300ms"
engine = { name = "simulator", args = { ttft = "5ms", itl = "2ms" } }
[model.good]
`

var portFlag = regexp.MustCompile(`--port (\d+)`)

// listening reports whether the run's server is still there.
func listening(run results.Run) bool {
	port := portFlag.FindStringSubmatch(run.LaunchCommand)[1]
	conn, err := net.Dial("tcp", "127.0.0.1:"+port)
	if err != nil {
		return false
	}
	return conn.Close() == nil
}

func TestOnePairsFailureDoesNotStopTheRest(t *testing.T) {
	f := newFolder(t)
	f.write("infercard.toml", strings.Replace(launchedPlan, "[model.good]", `[model.bad]
command = ["sh", "-c", "echo out of memory on {port}; exit 3"]
[model.good]`, 1))
	_, stderr := f.run(exitFailed, "collect")
	contains(t, stderr, "out of memory", "1 of 2 pairs failed: bad")
	runs := f.runs()
	if len(runs) != 1 || runs[0].Run.Status != results.Complete || listening(runs[0].Run) {
		t.Errorf("got %+v", runs)
	}
}

func TestResumeAfterASignal(t *testing.T) {
	exitCodes := map[syscall.Signal]int{
		syscall.SIGINT:  exitInterrupted,
		syscall.SIGTERM: exitInterrupted,
		syscall.SIGKILL: -1, // a killed process has none
	}
	for signal, code := range exitCodes {
		t.Run(signal.String(), func(t *testing.T) {
			f := newFolder(t)
			f.write("infercard.toml", launchedPlan)
			first := f.start("collect")
			f.until("a level", func() bool { return len(f.runs()) == 1 && len(f.runs()[0].Levels) > 0 })
			_ = first.Process.Signal(signal)
			f.wait(first, code)
			before := f.runs()[0]
			wantListening := signal == syscall.SIGKILL // a killed collect cannot stop its server
			if got := listening(before.Run); got != wantListening {
				t.Errorf("the server is listening: %v, want %v", got, wantListening)
			}
			f.run(exitDone, "collect")
			after := f.runs()
			if len(after) != 1 {
				t.Fatalf("%d runs, want 1", len(after))
			}
			levels := firstTries(after[0])
			if len(levels) != 3 {
				t.Fatalf("%d levels, want 3", len(levels))
			}
			if levels[0].Salt != before.Levels[0].Salt {
				t.Error("the first level was measured again")
			}
			if listening(before.Run) {
				t.Error("the first server is still listening")
			}
		})
	}
}
