package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestEveryCommandFailsWhenItsOutputIsLost(t *testing.T) {
	f := newFolder(t)
	f.write("infercard.toml", launchedPlan)
	self, _ := os.Executable()
	lines := []string{
		"collect --list",
		"collect --dry-run",
		"submit --dry-run",
		"render",
		"init board",
		"--version",
		"check --help",
		"completion bash",
	}
	for _, line := range lines {
		_, stderr := f.wait(f.launch("sh", "-c", `exec "$0" `+line+" >/dev/full", self), exitFailed)
		if strings.Count(stderr, "stdout: no space left") != 1 {
			t.Errorf("%s: want the cause once in:\n%s", line, stderr)
		}
	}
}

func TestHelpListsSwitchesByTheirNamesAlone(t *testing.T) {
	f := newFolder(t)
	for _, line := range []string{"--help", "collect --help", "help submit", "completion bash -h"} {
		help, _ := f.run(exitDone, line)
		contains(t, help, "--help  ")
		if strings.Contains(help, "[=") || strings.Contains(help, "(default false)") {
			t.Errorf("%s:\n%s", line, help)
		}
	}
}

func TestASignalEndsACommandThatIsStuckInARead(t *testing.T) {
	f := newFolder(t)
	pipe := filepath.Join(f.dir, "infercard.toml")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	render := f.start("render")
	writer, err := os.OpenFile(pipe, os.O_WRONLY, 0) // returns once render has opened the other end
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	_ = render.Process.Signal(syscall.SIGTERM)
	f.wait(render, exitInterrupted)
}

func TestASignalEndsRenderInASlowPage(t *testing.T) {
	f := newFolder(t)
	f.write("content/a.md", strings.Repeat("[a](", 1<<18))
	render := f.start("render")
	f.until("the build", func() bool {
		_, err := os.Stat(filepath.Join(f.dir, "public", ".infercard-staging"))
		return err == nil
	})
	_ = render.Process.Signal(syscall.SIGTERM)
	f.wait(render, exitInterrupted)
	if left, _ := os.ReadDir(filepath.Join(f.dir, "public")); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestACostlyPageIsRefusedWithinLittleMemory(t *testing.T) {
	const memoryCap = "-d 600000" // KiB
	repeat := strings.Repeat
	pages := map[string]string{
		"unclosed links":      repeat("[a](", 250_000),
		"a table with gaps":   repeat("|a", 50_000) + "\n" + repeat("|-", 50_000) + "\n" + repeat("a\n", 300_000),
		"a link, many times":  "[a]: https://example.com/" + repeat("x", 500_000) + "\n\n" + repeat("[a] ", 100_000),
		"blanks in deep list": repeat("- ", 64) + "a" + repeat("\n", 1_000_000),
	}
	for name, page := range pages {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.write("content/a.md", page)
			_, stderr := f.wait(f.startUnder(memoryCap, "render"), exitBadInput)
			contains(t, stderr, "a.md:", "too costly", "split the page")
		})
	}
}

func TestInitOnAFullDiskLeavesNoHalfFile(t *testing.T) {
	f := newFolder(t)
	f.wait(f.startUnder("-f 1", "init"), exitBadInput)
	f.write("infercard.toml", "")
	_, stderr := f.run(exitDone, "init")
	if strings.Contains(stderr, "Kept") {
		t.Error(stderr)
	}
	contains(t, f.read(".github/workflows/check.yml"), "check --download")
	contains(t, f.read("infercard.toml"), "[engine]")
}
