package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"infercard/internal/judge"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/testenv"
)

const generatedNote = "This page is generated from the code: " +
	"`INFERCARD_UPDATE_GOLDEN=1 go test ./cmd/infercard -run Reference`.\n"

func commandReference(t *testing.T) string {
	page := "# Commands\n\n" + generatedNote
	for _, command := range (app{}).rootCommand().Commands() {
		var help strings.Builder
		if code := run(t.Context(), []string{command.Name(), "--help"}, &help, &help, os.Getenv); code != exitDone {
			t.Fatal(help.String())
		}
		command.Flags().VisitAll(func(flag *pflag.Flag) { contains(t, help.String(), " --"+flag.Name+" ") })
		page += fmt.Sprintf("\n## %s\n\n```text\n%s```\n", command.Name(), &help)
	}
	return page
}

func keyReference(t *testing.T) string {
	page := "# Plan keys\n\n" + generatedNote + "\nDefaults are in brackets.\n\n"
	page += "| Key | Meaning | Goes |\n|---|---|---|\n"
	for _, key := range plan.Keys() {
		if key.Meaning == "" {
			t.Errorf("the key %s has no meaning", key.Name)
		}
		places := strings.NewReplacer("in an ", "", "in a ", "", "in ", "", "at the ", "", " entry", "", " or ", ", ")
		page += fmt.Sprintf("| `%s` | %s | %s |\n", key.Name, key.Meaning, places.Replace(key.Places))
	}
	return page
}

func columnTable[Row any](title string) string {
	table := "\n## " + title + "\n\n| Column | Type | Unit | Meaning |\n|---|---|---|---|\n"
	for _, column := range results.Columns[Row]() {
		table += fmt.Sprintf("| `%s` | %s | %s | %s |\n", column.Name, column.Type, column.Unit, column.Doc)
	}
	return table
}

func columnReference() string {
	const derived = "\nA run's own `levels` and `scores` lack the last columns, which follow from the others. " +
		"The site's tables and `show --json` have them.\n"
	return "# Columns\n\n" + generatedNote + derived +
		columnTable[results.Run]("run") + columnTable[judge.Level]("levels") + columnTable[judge.Score]("scores") +
		columnTable[results.Request]("requests") + columnTable[results.Gap]("gaps") +
		columnTable[results.Telemetry]("telemetry") + columnTable[results.Sample]("samples") +
		columnTable[results.Reply]("replies")
}

func TestTheReferenceIsWhatTheCodeSays(t *testing.T) {
	pages := map[string]string{"commands": commandReference(t), "keys": keyReference(t), "columns": columnReference()}
	pages["thresholds"] = thresholdReference(t)
	for name, page := range pages {
		testenv.SameAsFile(t, filepath.Join(testenv.Root(), "docs", "reference", name+".md"), page)
	}
}

func manualPage(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func blocksIn(page, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func TestTheTutorialsCommandsWork(t *testing.T) {
	f := newFolder(t)
	self, _ := os.Executable()
	if err := os.Symlink(self, filepath.Join(f.dir, "infercard")); err != nil {
		t.Fatal(err)
	}
	f.env = append(f.env, "PATH="+f.dir+":"+os.Getenv("PATH"))
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	_ = listener.Close()

	commands := strings.Join(blocksIn(manualPage(t, "tutorial.md"), "sh"), "")
	script := "set -e\ntrap 'kill $! 2>/dev/null || true' EXIT\n" + strings.ReplaceAll(commands, "8000", port)
	stdout, _ := f.wait(f.launch("sh", "-c", script), exitDone)
	contains(t, stdout, "Max concurrent users", "Capacity")
	contains(t, f.read("board/public/index.html"), "Leaderboard")
}

func TestEveryJobsPlanIsValid(t *testing.T) {
	for name := range strings.FieldsSeq("choose conversations mix tuning quality gate api fleet") {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.write("infercard.toml", blocksIn(manualPage(t, name+".md"), "toml")[0])
			stdout, _ := f.run(exitDone, "collect --dry-run")
			contains(t, stdout, "roughly")
		})
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	link := regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]+))?\)`)
	for _, page := range append(pages, filepath.Join(testenv.Root(), "README.md")) {
		text, _ := os.ReadFile(page)
		for _, match := range link.FindAllStringSubmatch(string(text), -1) {
			target := text
			var err error
			if match[1] != "" {
				target, err = os.ReadFile(filepath.Join(filepath.Dir(page), match[1]))
			}
			heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(match[2], "-", `\W+`) + `\W*$`)
			if err != nil || match[2] != "" && !heading.Match(target) {
				t.Errorf("%s: %s leads nowhere", page, match[0])
			}
		}
	}
}
