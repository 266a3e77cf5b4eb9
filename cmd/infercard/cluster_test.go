package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"gopkg.in/yaml.v3"

	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/testenv"
)

// readManifest decodes the first object of a file in deploy/kubernetes.
func readManifest(t *testing.T, name string, object any) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "deploy", "kubernetes", name))
	if err != nil {
		t.Fatal(err)
	}
	if err := yaml.Unmarshal(text, object); err != nil {
		t.Fatal(err)
	}
}

// shortPlan is the ConfigMap's, for a server at the given address, and with loads that take a second.
func shortPlan(t *testing.T, url string) string {
	var configMap struct{ Data map[string]string }
	readManifest(t, "setup.yaml", &configMap)
	edits := strings.NewReplacer(
		"http://llm:8000", url,
		"http://llm-replicas:8000", url,
		"chat-128-128", "chat-16-4",
		"[8, 32]", "[2]",
	)
	return "duration = '1s'\nslo.itl_p50 = '1s'\n" + edits.Replace(configMap.Data["infercard.toml"])
}

// startPod runs the Job's command as a pod of the Job with that uid would, in a process group of its own.
func (f *folder) startPod(jobUID string) *running {
	var job struct {
		Spec struct {
			Template struct {
				Spec struct{ Containers []struct{ Command []string } }
			}
		}
	}
	readManifest(f.t, "job.yaml", &job)
	command := job.Spec.Template.Spec.Containers[0].Command
	return f.launch("setsid", slices.Concat([]string{"env", "JOB_UID=" + jobUID}, command)...)
}

// untilLevels waits for the last of so many runs to hold so many levels.
func (f *folder) untilLevels(runs, levels int) {
	f.t.Helper()
	f.until(fmt.Sprint("level ", levels, " of run ", runs), func() bool {
		dirs, _ := results.Dirs(filepath.Join(f.dir, defaultResults))
		if len(dirs) != runs {
			return false
		}
		stored, err := results.Read(dirs[runs-1])
		return err == nil && len(stored.Levels) >= levels
	})
}

func TestTheJobsScriptResumesItsOwnRunAndGatesEachRelease(t *testing.T) {
	f := newFolder(t)
	testenv.Program(t, "setsid")
	f.putOnPath()
	var serving atomic.Pointer[sim.Server]
	release := func(itl time.Duration) { serving.Store(sim.New(sim.Config{TTFT: 2 * itl, ITL: itl})) }
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/server_info" { // so that the releases are one setup, and only the Job tells them apart
			http.NotFound(w, r)
			return
		}
		serving.Load().ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	f.write("infercard.toml", shortPlan(t, server.URL))

	release(40 * time.Millisecond)
	_, stderr := f.wait(f.startPod("first"), exitBadInput)
	contains(t, stderr, "no complete run comes before")

	release(25 * time.Millisecond) // faster by far, so that a busy machine does not fail it
	evicted := f.startPod("second")
	f.untilLevels(2, 1)
	_ = evicted.Process.Signal(syscall.SIGTERM)
	_, stderr = f.wait(evicted, exitInterrupted)
	contains(t, stderr, "Finished work is kept")
	kept := f.runs()[1].Levels[0]

	killed := f.startPod("second")
	f.untilLevels(2, 2)
	_ = syscall.Kill(-killed.Process.Pid, syscall.SIGKILL)
	f.wait(killed, -1)

	f.wait(f.startPod("second"), exitDone)
	runs := f.runs()
	if len(runs) != 2 || len(firstTries(runs[1])) != 3 || runs[1].Levels[0].StartedAt != kept.StartedAt {
		t.Fatalf("want one run of three repeats from the Job's three pods, got %d runs in all", len(runs))
	}

	release(90 * time.Millisecond)
	for range 2 { // as after an eviction during the gate
		verdict, _ := f.wait(f.startPod("third"), exitWorse)
		contains(t, verdict, "B is worse")
	}
	if runs := f.runs(); len(runs) != 3 {
		t.Errorf("three Jobs made %d runs", len(runs))
	}

	server.Close()
	verdict, _ := f.wait(f.startPod("fourth"), exitFailed)
	if verdict != "" {
		t.Errorf("a release that was not measured got a verdict:\n%s", verdict)
	}
}
