package render_test

import (
	"regexp"
	"strings"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/render"
)

const postTop = "---\ntitle: A post\ndate: 2026-02-01\n---\n"

func fenced(lines string) string { return "```infercard\n" + lines + "\n```\n" }

func between(t *testing.T, text, opening, closing string) string {
	t.Helper()
	_, rest, opens := strings.Cut(text, opening)
	inside, _, closes := strings.Cut(rest, closing)
	if !opens || !closes {
		t.Fatalf("no %s in:\n%s", opening, text)
	}
	return inside
}

func pricedAtTwo(s *results.Stored) { s.Run.PricePerHour = new(2.0) }

func pinnedPost(t *testing.T) render.Options {
	o := project(t)
	addRun(t, o, "fast", 200, pricedAtTwo)
	addRun(t, o, "slow", 100, pricedAtTwo)
	blocks := fenced("board: chat\nruns: [fast, slow]") + fenced("chart: chat\nruns: fast, slow") + fenced("run: fast")
	save(t, o.Content+"/posts/a.md", postTop+blocks)
	return o
}

func TestAnEmbeddedBoardIsTheSitesOwn(t *testing.T) {
	o := pinnedPost(t)
	save(t, o.Content+"/posts/live.md", "> "+strings.ReplaceAll(fenced("board: Chat"), "\n", "\n> "))
	save(t, o.Content+"/index.md", fenced("board: chat"))
	site := build(t, o)
	rows := between(t, site["boards/index.html"], "<tbody>", "</tbody>")
	holds(t, rows, "2.78", "5.56")
	holds(t, site["posts/a.html"], rows, "static/embed.js", "this run, with the SLO (p99 TTFT ≤ 2.00 s",
		`href="../runs/fast/index.html#chat-`)
	holds(t, site["posts/live.html"], rows)
	omits(t, site["posts/live.html"], "charts.js")
	holds(t, site["index.html"], strings.ReplaceAll(rows, `href="../`, `href="`))
}

func TestAPinnedPostOutlastsRunsAndPlans(t *testing.T) {
	o := pinnedPost(t)
	save(t, o.Content+"/live.md", fenced("board: chat"))
	before := build(t, o)

	later := func(change func(*results.Stored)) func(*results.Stored) {
		return func(s *results.Stored) {
			s.Run.StartedAt, s.Run.Model = "2026-03-01T00:00:00.000Z", "fast"
			change(s)
		}
	}
	addRun(t, o, "replacement", 900, later(pricedAtTwo))
	addRun(t, o, "contributed", 10, later(func(s *results.Stored) { s.Run.Credit = "A lab" }))
	addRun(t, o, "lookalike", 300, later(func(s *results.Stored) { s.Run.Revision = "abc" }))
	limits, err := slo.Parse("ttft_p99=400ms")
	must(t, err)
	o.Terms = func(results.Run) judge.Terms { return judge.Terms{Price: new(9.0), SLO: limits} }
	after := build(t, o)
	article := func(page string) string { return between(t, page, "<article", "</article>") }
	if got, want := article(after["posts/a.html"]), article(before["posts/a.html"]); got != want {
		t.Errorf("the pinned post changed from\n%s\nto\n%s", want, got)
	}
	holds(t, after["live.html"], "runs/replacement/")

	save(t, o.Content+"/both.md", fenced("board: chat\nruns:\n- fast\n- replacement\n- contributed"))
	if both := build(t, o)["both.html"]; strings.Count(both, `<td class="rank">`) != 3 {
		t.Errorf("three runs of a setup have not a row each:\n%s", both)
	}
}

func TestAPinnedPostSaysWhatBecameOfItsRuns(t *testing.T) {
	o := pinnedPost(t)
	addRun(t, o, "fast", 200, func(s *results.Stored) {
		s.Run.Retracted = hostile
		s.Run.PricePerHour = new(3.0)
		s.Run.Edits = []results.Edit{
			{At: "2026-01-05T00:00:00.000Z", Column: "price_per_hour", From: "1", To: "2"},
			{At: "2026-02-01T09:00:00.000Z", Column: "price_per_hour", From: "2", To: "3"},
		}
		s.Levels[2].StartedAt = "2026-02-02T00:00:00.000Z"
	})
	var log strings.Builder
	o.Log = &log
	page := build(t, o)["posts/a.html"]
	embeds := strings.Split(page, `<div class="embed`)[1:]
	if len(embeds) != 3 {
		t.Fatalf("got %d embeds", len(embeds))
	}
	for _, embed := range embeds {
		holds(t, embed, "Retracted: ", `<span class="flag">retracted</span>`,
			"Edited on 2026-02-01: price_per_hour, from 2 to 3.", "More loads were measured on 2026-02-02.")
	}
	omits(t, page, "from 1 to 2", "<img src=x")
	holds(t, log.String(), "a.md:7: fast is retracted", "a.md:7: fast: Edited")
}

func TestAWrongEmbedNamesItsLine(t *testing.T) {
	o := project(t)
	addRun(t, o, "qwen-fp8", 200, nil)
	addRun(t, o, "kept-back", 100, func(s *results.Stored) { s.Run.Publish = new(false) })
	addRun(t, o, "longer", 100, func(s *results.Stored) {
		for i := range s.Levels {
			s.Levels[i].Input = "16"
			s.Levels[i].ITL = results.Latency{}
		}
	})
	save(t, o.Content+"/a.md", postTop+fenced("board: chat"))
	refuses(t, o, `a.md:6: "chat" fits 2 boards`)
	ids := regexp.MustCompile(`chat-[0-9a-f]{6}`).FindAllString(render.Site(o).Error(), -1)
	save(t, o.Content+"/a.md", postTop+fenced("board: "+ids[0])+fenced("board: "+ids[1]))
	holds(t, build(t, o)["a.html"], "runs/qwen-fp8/", "runs/longer/")

	for lines, want := range map[string]string{
		"board: caht": `a.md:6: the site has no board "caht"; did you mean "chat"?`,
		"board: chat\nruns:\n  - qwen-fp8\n  - longr":  `a.md:9: the site has no run "longr"; did you mean "longer"?`,
		"board: " + ids[0] + "\nruns: longer qwen-fp8": "has no result on " + ids[0],
		"run: qwen":                  "a.md:6: the site has no run \"qwen\"; give a whole id",
		"run: kept-back":             "a.md:6: the run kept-back is not published",
		"chart: chat\nruns: longer":  "a.md:6: chat has no chart",
		"board: chat\nruns:":         "a.md:7: runs is empty",
		"board: chat\nrun: qwen-fp8": "a.md:7: a block shows one thing",
		"bord: chat":                 `a.md:6: unknown key "bord"; did you mean "board"?`,
		`board = "chat"`:             "a.md:6: cannot be read",
		"":                           "a.md:5: the block names nothing",
	} {
		save(t, o.Content+"/a.md", postTop+fenced(lines))
		refuses(t, o, want)
	}
}
