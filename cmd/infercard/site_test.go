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
	waitForTitle := func(title string) {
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
	waitForTitle("My leaderboard")
	f.write("infercard.toml", strings.Replace(f.read("infercard.toml"), "My leaderboard", "Another title", 1))
	waitForTitle("Another title")
	_ = server.Process.Signal(os.Interrupt)
	f.wait(server, exitDone)
}

// shellStep matches a workflow's `run: |` block, and captures its script.
var shellStep = regexp.MustCompile(`(?m)^ {8}run: \|\n((?: {10}.*\n)+)`)

// The steps build the last commit, with the flags of make build, so Go's cache has most of it.
func TestTheWorkflowsStepsPublishASite(t *testing.T) {
	f := newFolder(t)
	testenv.Program(t, "make")
	git := testenv.Program(t, "git")
	if err := exec.Command(git, "-C", testenv.Root(), "rev-parse", "HEAD").Run(); err != nil {
		testenv.Missing(t, "needs a git checkout")
	}
	f.run(exitDone, "init")
	var scripts []string
	for _, match := range shellStep.FindAllStringSubmatch(f.read(".github/workflows/pages.yml"), -1) {
		scripts = append(scripts, match[1])
	}
	if len(scripts) != 2 {
		t.Fatalf("found %d shell steps, want 2", len(scripts))
	}
	f.env = append(f.env, "RUNNER_TEMP="+t.TempDir(), "SITE_URL=https://example.com/board")
	f.env = append(f.env, "GOPROXY=off", "npm_config_offline=true")
	runStep := func(script, source string) (string, error) {
		shell := exec.CommandContext(t.Context(), "bash", "-e", "-c", script)
		shell.Dir = f.dir
		shell.Env = append(shell.Env, f.env...)
		shell.Env = append(shell.Env, "INFERCARD_SOURCE="+source)
		out, err := shell.CombinedOutput()
		return string(out), err
	}
	if out, err := runStep(scripts[0], ""); err == nil || !strings.Contains(out, "Set INFERCARD_SOURCE") {
		t.Errorf("without a source: %v\n%s", err, out)
	}
	for _, script := range scripts {
		if out, err := runStep(script, "file://"+testenv.Root()+"#HEAD"); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	contains(t, f.read("public/sitemap.xml"), "https://example.com/board/about.html")
}
