package terminal_test

import (
	"bytes"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"infercard/internal/card"
	"infercard/internal/engine"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/terminal"
)

// markdownCardOf gives the HTML that GitHub's dialect makes of a card with the text in each of a user's fields.
func markdownCardOf(t *testing.T, text string) string {
	t.Helper()
	stored := results.Stored{
		Run: results.Run{
			Source: results.Simulated, Status: results.Complete, Credit: text, Note: text, LaunchCommand: text,
			Setup: results.Setup{Model: text, Hardware: text, Labels: map[string]string{"k": text}},
		},
		Levels: []results.Level{{
			Profile: text,
			Users:   new(4),
			Figures: results.Figures{TTFT: results.Latency{P99: new(50.0)}, ITL: results.Latency{P50: new(10.0)}},
		}},
		Scores: []results.Score{{Task: text, Score: new(0.7), N: new(10), NTotal: new(1319)}},
	}
	var source, page bytes.Buffer
	if err := terminal.CardMarkdown(&source, card.Of(stored, judge.Terms{}, engine.About(stored.Run))); err != nil {
		t.Fatal(err)
	}
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert(source.Bytes(), &page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestAMarkdownCardHasItsFiguresAndMarks(t *testing.T) {
	page := markdownCardOf(t, "Ana")
	for _, want := range []string{
		"<h2>Ana</h2>", "<strong>Max concurrent users: ≥ 4</strong>", "Simulated: these", "Contributed by Ana",
		">50 ms</td>", "70.0%", "10 of 1,319 (partial)",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in:\n%s", want, page)
		}
	}
}

func TestUsersTextChangesNoTagOfAMarkdownCard(t *testing.T) {
	tag := regexp.MustCompile(`<[^>]*>`)
	plain := tag.FindAllString(markdownCardOf(t, "Ana"), -1)
	for _, text := range []string{
		"<img src=x>", "[a](http://b.example) ![c](d)", "a | b", "```", "a\n\n# b", "- a", "1. a", "2) a", "---", "+ a",
		"    a", "**a** _b_ ~~c~~ $d$", "www.b.example", "a@b.example", "&lt; \\", "> a", "a #",
	} {
		page := markdownCardOf(t, text)
		if !slices.Equal(tag.FindAllString(page, -1), plain) {
			t.Errorf("%q gave:\n%s", text, page)
		}
		shown := strings.ReplaceAll(html.UnescapeString(page), "\u200b", "")
		if !strings.Contains(shown, "Note: "+terminal.Clean(text)) {
			t.Errorf("%q was changed in:\n%s", text, page)
		}
	}
}
