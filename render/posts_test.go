package render_test

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"infercard/internal/badinput"
	"infercard/internal/results"
	"infercard/render"
)

func refuses(t *testing.T, o render.Options, wanted ...string) {
	t.Helper()
	err := render.Site(o)
	if !badinput.Is(err) {
		t.Fatalf("got %v, want %q", err, wanted)
	}
	holds(t, err.Error(), wanted...)
}

func omits(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func TestFrontMatterAsPeopleTypeIt(t *testing.T) {
	const body = "Text.[^1]\n\n[^1]: A note.\n"
	const plain = "---\ntitle: 1.10\ndate: 2026-10-01\nsummary: In short.\n---\n"
	forms := []string{
		plain,
		"\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"\n\n" + strings.ReplaceAll(plain, "\n", " \n"),
		"---\nTitle: '1.10'\nDate: \"2026-10-01\"\ndescription: >\n  In\n  short.\ntags: [a, b]\ndraft: false\n...\n",
		strings.Replace(plain, "2026-10-01", "2026-10-01 00:30:00 +0900", 1),
		strings.Replace(plain, "2026-10-01", "2026-10-01T23:30:00.5-07:00", 1),
		strings.Replace(plain, "2026-10-01", "October 1, 2026", 1) + "# 1.10\n",
		"+++\ntitle = '1.10'\ndate = 2026-10-01\nsummary = 'In short.'\n[params]\nauthor = 'A'\n+++\n",
	}
	o := project(t)
	for i, form := range forms {
		save(t, fmt.Sprintf("%s/%d.md", o.Content, i), form+body)
	}
	site := build(t, o)
	for i := range forms {
		page := site[fmt.Sprint(i, ".html")]
		holds(t, page, "<title>1.10 ·", `name="description" content="In short."`, `<li id="fn:1">`,
			`1.10</h1><p class="quiet"><time datetime="2026-10-01">1 October 2026</time>`)
		if strings.Count(page, "<h1") != 1 {
			t.Errorf("form %d has not one title:\n%s", i, page)
		}
	}
}

func TestMistakesInFrontMatterNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"---\ntitle: A\nText\n":                     "a.md:1: the front matter does not end",
		"---\ndate: 2026-10-01\ntitle: A: B\n---\n": "a.md:3: cannot be read",
		"\n---\ntitle: A\ndate: 01/02/2026\n---\n":  `a.md:4: the date "01/02/2026"`,
		"---\ndate: 2026-02-30\n---\n":              "a.md:2: the date",
		"---\ntitle: A\ndraft: maybe\n---\n":        `a.md:3: draft is "maybe"`,
		"---\ntitle: [A]\n---\n":                    "a.md:2: title takes one value",
		"---\ntitle: We are #1\n---\n":              "a.md:2: title ends at",
		"<!-- a -->\n---\ndraft: true\n---\n":       "a.md:3: this marks a draft",
		"{\n  \"draft\": true\n}\n":                 "a.md:2: this marks a draft",
		"---\ndraft:true\n---\n":                    "a.md:2: cannot be read",
		"---\ntitle: A\ntitle: B\n---\n":            "a.md:3: cannot be read",
		"+++\ntitle = 'A'\ndate = 'soon'\n+++\n":    "a.md:3: the date",
		"+++\ndraft = false\ntitle = A\n+++\n":      "a.md:3: cannot be read",
	} {
		o := project(t)
		save(t, o.Content+"/a.md", text)
		refuses(t, o, want)
	}
}

func TestPostsAreListedNewestFirstAndDraftsStayOff(t *testing.T) {
	o := project(t)
	save(t, o.Content+"/plain.md", "# Plain\n---\n![a](a.png)\n\nFirst *words* &amp;\nmore.[^a]\n\n[^a]: No.\n")
	save(t, o.Content+"/a.png", "png")
	site := build(t, o)
	holds(t, site["plain.html"], `name="description" content="First words &amp; more."`, "<hr>")
	omits(t, site["index.html"], ">Posts<")

	save(t, o.Content+"/a.md", "---\ntitle: Older\ndate: 2025-01-01\n---\n")
	save(t, o.Content+"/posts/b #1.md", fmt.Sprintf("---\ntitle: %q\ndate: 2026-01-01\n---\nNewer.", hostile))
	save(t, o.Content+"/posts/index.md", "# Our posts")
	save(t, o.Content+"/secret-data.csv", "1")
	for i, mark := range []string{"--- \ndraft: true\n---", "---\npublished: no\n---", "+++\ndraft = true\n+++"} {
		draft := mark + "\n# secret-title\n[a](secret-data.csv)\n```infercard\nunfinished\n```\n"
		save(t, fmt.Sprintf("%s/secret-%d.md", o.Content, i), draft)
	}
	site = build(t, o)
	list := site["posts/index.html"]
	if !regexp.MustCompile(`(?s)Our posts.*b%20%231.html.*Newer\..*Older`).MatchString(list) {
		t.Errorf("the list is out of order:\n%s", list)
	}
	holds(t, site["index.html"], `<a href="posts/index.html">Posts</a>`, ">Plain</a>")
	omits(t, site["index.html"], ">Older</a>")
	holds(t, html.UnescapeString(site["posts/b #1.html"]), "<h1>"+hostile+"</h1>")
	for name, text := range site {
		omits(t, name+text, "secret-", "<img src=x")
	}
}

func TestOnlyLinkedFilesArePublished(t *testing.T) {
	o := project(t)
	addRun(t, o, "one", 100, nil)
	save(t, o.Content+"/posts/a.md", "[data](<my data.csv>) [code](../code/a.ipynb#top)")
	for _, name := range []string{"posts/my data.csv", "code/a.ipynb", "unlinked.pdf", "posts/unlinked.csv"} {
		save(t, o.Content+"/"+name, name)
	}
	site := build(t, o)
	for _, name := range []string{"posts/my data.csv", "code/a.ipynb", "unlinked.pdf"} {
		if site[name] != name {
			t.Errorf("%s was not published", name)
		}
	}
	if site["posts/unlinked.csv"] != "" {
		t.Error("a file that no page links to was published")
	}

	private := []string{"../outside.csv", "results/one/replies/quiz.parquet", "old/replies/quiz.parquet", ".env"}
	for _, name := range private {
		save(t, filepath.Join(o.Content, name), "private")
	}
	must(t, os.Symlink(private[1], o.Content+"/link.csv"))
	for _, name := range append(private, "link.csv") {
		save(t, o.Content+"/b.md", "[a]("+name+")")
		refuses(t, o, "b.md", name)
	}
}

func TestTheSamplePostAgreesWithItsRuns(t *testing.T) {
	text, err := os.ReadFile("../content/posts/b200-or-h200.md")
	must(t, err)
	ids := regexp.MustCompile(`\d{8}T\d{6}Z\S+`).FindAllString(string(text), 2)
	var price [2]float64
	var tokS, cost [2]map[int]float64
	for i, id := range ids {
		stored, err := results.Read("../content/results/" + id)
		must(t, err)
		price[i], tokS[i], cost[i] = *stored.Run.PricePerHour, map[int]float64{}, map[int]float64{}
		for _, repeats := range results.GroupBy(stored.Levels, func(l results.Level) int { return *l.Users }) {
			users := *repeats[0].Users
			for _, level := range repeats {
				tokS[i][users] += *level.OutputTokS / float64(len(repeats))
				if users == 256 && *level.TTFT.P99 < 60_000 {
					t.Errorf("%s: the slowest waited under a minute", id)
				}
			}
			cost[i][users] = price[i] / (3600 * tokS[i][users]) * 1e6
		}
		if len(tokS[i]) != 2 || i == 0 && len(stored.Levels) != 2 {
			t.Errorf("%s has other loads or repeats than the post says", id)
		}
	}
	const b200, h200 = 0, 1
	more := func(a, b float64) string { return fmt.Sprintf("%.0f%% more", 100*(a/b-1)) }
	holds(t, strings.Join(strings.Fields(string(text)), " "),
		"cost "+more(price[b200], price[h200])+" an hour",
		"256 requests at once they made "+more(tokS[b200][256], tokS[h200][256]),
		"128 requests at once they made only "+more(tokS[b200][128], tokS[h200][128]),
		fmt.Sprintf("$%.2f, against $%.2f on the H200s", cost[b200][256], cost[h200][256]),
		fmt.Sprintf("$%.2f on the B200s, and $%.2f on the H200s", cost[b200][128], cost[h200][128]))
}

func TestADraftsPicturesStayOff(t *testing.T) {
	o := project(t)
	const links = "![a](<new chart.png>) [b](../paper.pdf#page=2) ![c][c]\n\n[c]: shared.png\n" +
		"\n![d](a\\_b.png) ![e](not-unlinked.png)"
	save(t, o.Content+"/posts/draft.md", "---\ndraft: true\ncover: /top.png\n---\n<img src='raw%20one.png'>\n\n"+links)
	save(t, o.Content+"/about.md", "![c](posts/shared.png)")
	published := map[string]bool{
		"posts/new chart.png": false, "paper.pdf": false, "posts/shared.png": true, "posts/unlinked.png": true,
		"top.png": false, "posts/a_b.png": false, "posts/raw one.png": false,
	}
	for name := range published {
		save(t, o.Content+"/"+name, name)
	}
	site := build(t, o)
	for name, want := range published {
		if _, got := site[name]; got != want {
			t.Errorf("%s is published: %t, want %t", name, got, want)
		}
	}
}
