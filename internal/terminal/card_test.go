package terminal_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"infercard/internal/card"
	"infercard/internal/engine"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/terminal"
)

func TestCard(t *testing.T) {
	level := func(users int, ttft float64) results.Level {
		return results.Level{
			Profile:  "chat",
			Users:    &users,
			Protocol: results.Protocol{Start: results.Burst},
			Figures:  results.Figures{TTFT: results.Latency{P99: &ttft}, ITL: results.Latency{P50: new(10.0)}},
		}
	}
	stored := results.Stored{
		Run: results.Run{
			Source:        results.Simulated,
			Status:        results.Failed,
			Error:         "died\nhard",
			LaunchCommand: "serve -m x",
			Setup:         results.Setup{Model: "m\x1b[2J"},
		},
		Levels: []results.Level{level(1, 50), level(1024, 30000)},
		Scores: []results.Score{{Task: "gsm8k", Score: new(0.7), N: new(10), NTotal: new(1319)}},
	}
	var out strings.Builder
	if err := terminal.Card(&out, card.Of(stored, judge.Terms{}, engine.About(stored.Run))); err != nil {
		t.Fatal(err)
	}
	text := out.String()
	for _, want := range []string{
		`m\x1b[2J`,
		"simulated · failed",
		`This run failed: died\nhard`,
		"serve -m x",
		"users: ≥ 1, < 1,024 within SLO",
		"burst start",
		"70.0%",
		"10 of 1,319 (partial)",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
	columnOf := func(word string) int {
		before, _, _ := strings.Cut(text, word)
		lineStart := strings.LastIndex(before, "\n")
		return utf8.RuneCountInString(before[lineStart:])
	}
	if columnOf("✓") != columnOf("✕") || strings.Contains(text, "\x1b") {
		t.Errorf("misaligned, or holds an escape:\n%s", text)
	}
}

func TestClean(t *testing.T) {
	if got, want := terminal.Clean("模型 é\r\a\u009b\u202e"), `模型 é\r\a\u009b\u202e`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
