package terminal

import (
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"infercard/internal/check"
	"infercard/internal/judge"
	"infercard/internal/review"
)

// reviewOf has the text in every place that a contributor can fill, so many times.
func reviewOf(t *testing.T, text string, times int) string {
	var r review.Review
	for range times {
		standing := &review.Standing{Credit: text}
		r.Existing = append(r.Existing, review.ExistingRun{RunID: text, Credit: text, Files: []string{text}})
		r.Checks = append(r.Checks, check.Report{Dir: text, Problems: []string{text}, Unverified: []string{text}})
		r.Checks = append(r.Checks, check.Report{Dir: text, Levels: 1})
		r.New = append(r.New, review.NewRun{RunID: text, Setup: text, Credit: text})
		r.Terms = append(r.Terms, text)
		r.Rows = append(r.Rows, review.Row{Table: text, Setup: text, From: standing, To: standing})
		for _, verdict := range []string{judge.Agrees, judge.Disagrees} {
			r.Replications = append(r.Replications, review.Replication{Verdict: verdict, Setup: text, Credit: text})
		}
	}
	r.Answer = "An answer."
	var out strings.Builder
	hide := strings.NewReplacer("hf_secret", "REDACTED").Replace
	if err := ReviewMarkdown(&out, r, hide); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func tagsOf(t *testing.T, text string) string {
	var page strings.Builder
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := parser.Convert([]byte(text), &page); err != nil {
		t.Fatal(err)
	}
	return strings.Join(regexp.MustCompile(`<[^>]*>`).FindAllString(page.String(), -1), "")
}

func TestContributorsTextStaysTextInAReview(t *testing.T) {
	plain := tagsOf(t, reviewOf(t, "plain", 1))
	alive := regexp.MustCompile(`(?m)^\s*::|##\[|@\w|#1\b|secret`)
	for _, text := range []string{
		"[a](https://example.com) ![b](c.png) <img src=x> <!--", "www.example.com http://example.com a@example.com",
		"a | b \\| c\\", "a\n\n# b\r\n::error::c ##[error]d", "@team #1 `a` *b* ~~c~~ &lt;", "hf_secret",
	} {
		summary := reviewOf(t, text, 1)
		if tagsOf(t, summary) != plain || alive.MatchString(summary) {
			t.Errorf("%q comes alive in:\n%s", text, summary)
		}
	}
}

func TestAReviewFitsAJobsSummary(t *testing.T) {
	for text, times := range map[string]int{strings.Repeat("@", 5000): 50, "a short name": 6000} {
		summary := reviewOf(t, text, times)
		if len(summary) >= 1<<20 || strings.Count(summary, "### ") != 9 || !strings.Contains(summary, " more; ") {
			t.Errorf("%d bytes, which end in %q", len(summary), summary[len(summary)-200:])
		}
	}
}
