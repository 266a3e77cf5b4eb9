package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"infercard/internal/testenv"
)

var workflows = []string{".github/workflows/check.yml", ".github/workflows/pages.yml"}

// shell runs a script in the folder, as a workflow's step is run.
func (f *folder) shell(code int, script string) (stdout string) {
	f.t.Helper()
	stdout, _ = f.wait(f.launch("bash", "-e", "-c", script), code)
	return stdout
}

// commitAll makes the folder a git repository of one commit, and returns that.
func (f *folder) commitAll() string {
	f.t.Helper()
	testenv.Program(f.t, "git")
	f.shell(0, "git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm first")
	return strings.TrimSpace(f.shell(0, "git rev-parse HEAD"))
}

func TestInitWritesTheSourceWhereAForkCanReadIt(t *testing.T) {
	f := newFolder(t)
	const source = "https://example.com/lab/infercard.git#v1.2"
	f.run(exitDone, "init --source", source)
	for _, workflow := range workflows {
		contains(t, f.read(workflow), "INFERCARD_SOURCE: ${{ vars.INFERCARD_SOURCE || '"+source+"' }}\n")
	}
	_, stderr := f.run(exitDone, "init other")
	contains(t, stderr, "infercard init --source")
}

func TestInitRefusesASourceThatCannotBePublished(t *testing.T) {
	f := newFolder(t)
	sources := []string{
		"https://me:hunter2@example.com/a.git#main",
		"https://hunter2@example.com/a.git#main",
		"https://example.com/a.tar.gz?token=hunter2#" + strings.Repeat("a", 64),
		"https://example.com/a.tar.gz#main",
		"https://example.com/a.git#main' }}",
		"https://example.com/a.git",
		"git@example.com:a.git#main",
	}
	for _, source := range sources {
		_, stderr := f.run(exitBadInput, "init --source", source)
		if strings.Contains(stderr, "hunter2") {
			t.Errorf("the password is in %q", stderr)
		}
	}
	if written, _ := os.ReadDir(f.dir); len(written) > 0 {
		t.Errorf("wrote %v", written)
	}
}

func TestABuildKnowsItsOriginWithoutCredentials(t *testing.T) {
	f := newFolder(t)
	script, err := os.ReadFile(filepath.Join(testenv.Root(), "scripts", "build-source"))
	if err != nil {
		t.Fatal(err)
	}
	f.write("scripts/build-source", string(script))
	commit := f.commitAll()
	public := "https://example.com/lab/a.git#" + commit
	origins := map[string]string{
		"https://example.com/lab/a.git":                public,
		"https://me:hunter@2@example.com/lab/a.git":    public,
		"https://example.com/lab/a.git?token=hunter2":  public,
		"git@example.com:lab/a.git":                    public,
		"ssh://git@example.com:2222/lab/a.git":         public,
		"https://me:hunter/2@example.com/lab/a.git":    "",
		"https://example.com/lab/a.git'; echo unsafe'": "",
		"/home/me/infercard":                           "",
		"":                                             "",
	}
	for origin, want := range origins {
		f.wait(f.launch("git", "config", "remote.origin.url", origin), 0)
		got := strings.TrimSpace(f.shell(0, "bash scripts/build-source"))
		if got != want {
			t.Errorf("%s: got %q, want %q", origin, got, want)
		}
	}
}

func TestTheWorkflowsInstallFromAnArchiveOrAShortCommit(t *testing.T) {
	f := newFolder(t)
	testenv.Program(t, "make")
	testenv.Program(t, "curl")
	f.write("Makefile", "build:\n\techo program >bin/infercard\n")
	f.write("infercard-v1/infercard", "program\n")
	f.shell(0, "tar -czf a.tar.gz infercard-v1")
	commit := f.commitAll()
	checksum := fmt.Sprintf("%x", sha256.Sum256([]byte(f.read("a.tar.gz"))))
	f.run(exitDone, "init --source", "a.tar.gz#"+checksum)

	exitCodes := map[string]int{
		"file://" + f.dir + "#" + commit:            0,
		"file://" + f.dir + "#" + commit[:7]:        0,
		"file://" + f.dir + "/a.tar.gz#" + checksum: 0,
		"a.tar.gz#" + checksum:                      0,
		"a.tar.gz#" + strings.Repeat("0", 64):       1,
	}
	for _, workflow := range workflows {
		install := shellStep.FindStringSubmatch(f.read(workflow))[1]
		for source, code := range exitCodes {
			temporary := t.TempDir()
			f.env = append(f.env, "INFERCARD_SOURCE="+source, "RUNNER_TEMP="+temporary, "GITHUB_WORKSPACE="+f.dir)
			f.shell(code, install)
			program, _ := os.ReadFile(filepath.Join(temporary, "infercard", "bin", "infercard"))
			if installed := string(program) == "program\n"; installed != (code == 0) {
				t.Errorf("%s from %s: installed %q", workflow, source, program)
			}
		}
	}
}

func TestTheWorkflowsUseNoActionOfNode20(t *testing.T) {
	f := newFolder(t)
	f.run(exitDone, "init")
	firstOnNode24 := map[string]int{
		"checkout":              5,
		"setup-go":              6,
		"configure-pages":       6,
		"upload-pages-artifact": 5,
		"deploy-pages":          5,
	}
	for _, workflow := range workflows {
		for _, use := range strings.Split(f.read(workflow), "uses: actions/")[1:] {
			action, rest, _ := strings.Cut(use, "@v")
			var version int
			_, _ = fmt.Sscan(rest, &version)
			if version < firstOnNode24[action] {
				t.Errorf("%s uses %s v%d", workflow, action, version)
			}
		}
	}
}

func TestTheStarterLeavesGPUMemoryToTheEngine(t *testing.T) {
	f := newFolder(t)
	f.run(exitDone, "init")
	commands, _ := f.run(exitDone, "collect --dry-run")
	if strings.Contains(commands, "gpu-memory-utilization") {
		t.Error(commands)
	}
}
