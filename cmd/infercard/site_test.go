package main

import (
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"infercard/internal/testenv"
)

func TestServeShowsAChangedPlan(t *testing.T) {
	f := newFolder(t)
	f.run(exitDone, "init")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(free.Addr().String())
	_ = free.Close()
	server := f.start("serve --port", port)
	shows := func(title string) {
		f.until(title, func() bool {
			reply, err := http.Get("http://127.0.0.1:" + port)
			if err != nil {
				return false
			}
			defer reply.Body.Close()
			page, _ := io.ReadAll(reply.Body)
			return strings.Contains(string(page), title)
		})
	}
	shows("My leaderboard")
	f.write("infercard.toml", strings.Replace(f.read("infercard.toml"), "My leaderboard", "Another title", 1))
	shows("Another title")
	_ = server.Process.Signal(os.Interrupt)
	f.wait(server, exitDone)
}

// The steps build the last commit, with the flags of make build, so Go's cache has most of it.
func TestTheWorkflowsStepsPublishASite(t *testing.T) {
	f := newFolder(t)
	testenv.Program(t, "make")
	if exec.Command(testenv.Program(t, "git"), "-C", testenv.Root(), "rev-parse", "HEAD").Run() != nil {
		testenv.Missing(t, "needs a git checkout")
	}
	f.run(exitDone, "init")
	steps := regexp.MustCompile(`(?m)^ {8}run: \|\n((?: {10}.*\n)+)`).FindAllStringSubmatch(f.read(".github/workflows/pages.yml"), -1)
	if len(steps) != 2 {
		t.Fatalf("found %d shell steps, want 2", len(steps))
	}
	f.env = append(f.env, "RUNNER_TEMP="+t.TempDir(), "SITE_URL=https://example.com/board", "GOPROXY=off", "npm_config_offline=true")
	step := func(script, source string) (string, error) {
		shell := exec.CommandContext(t.Context(), "bash", "-e", "-c", script)
		shell.Dir, shell.Env = f.dir, append(f.env, "INFERCARD_SOURCE="+source)
		out, err := shell.CombinedOutput()
		return string(out), err
	}
	if out, err := step(steps[0][1], ""); err == nil || !strings.Contains(out, "Set INFERCARD_SOURCE") {
		t.Errorf("without a source: %v\n%s", err, out)
	}
	for _, script := range steps {
		if out, err := step(script[1], "file://"+testenv.Root()+"#HEAD"); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	contains(t, f.read("public/sitemap.xml"), "https://example.com/board/about.html")
}
