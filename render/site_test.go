package render_test

import (
	"encoding/csv"
	"html"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"infercard/internal/badinput"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/render"
	"infercard/render/internal/fixture"
)

const hostile = `=</script><img src=x onerror="console.error(1)">__f__../'`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, file, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(file), 0o755))
	must(t, os.WriteFile(file, []byte(text), 0o644))
}

func project(t *testing.T) render.Options {
	dir := t.TempDir()
	return render.Options{
		Content: dir + "/content",
		Results: dir + "/content/results",
		Out:     dir + "/public",
		Theme:   dir + "/theme",
	}
}

// addRun stores a run that passes at 1 and 4 users and fails at 8. Its id is also its model.
func addRun(t *testing.T, o render.Options, id string, tokS float64, change func(*results.Stored)) {
	t.Helper()
	run := results.Run{
		RunID:     id,
		Status:    results.Complete,
		Source:    results.Measured,
		StartedAt: "2026-01-01T00:00:00.000Z",
		Setup:     results.Setup{Model: id},
	}
	score := results.Score{
		Task:     "quiz",
		Metric:   "exact_match",
		Headline: true,
		Score:    new(tokS / 1000),
		N:        new(10),
		NTotal:   new(10),
	}
	stored := results.Stored{Run: run, Scores: []results.Score{score}}
	for _, users := range []int{1, 4, 8} {
		stored.Levels = append(stored.Levels, results.Level{
			RunID:    id,
			Profile:  "chat",
			Users:    &users,
			Protocol: results.Protocol{Input: "8", Output: "8", Start: results.Steady},
			Figures: results.Figures{
				TTFT:       results.Latency{P99: new(300 * float64(users))},
				ITL:        results.Latency{P50: new(10.0)},
				OutputTokS: &tokS,
			},
		})
	}
	if change != nil {
		change(&stored)
	}
	fixture.Store(t, filepath.Join(o.Results, id), stored)
}

func files(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		found[name] = string(data)
		return err
	})
	must(t, err)
	return found
}

func build(t *testing.T, o render.Options) map[string]string {
	t.Helper()
	must(t, render.Site(o))
	return files(t, o.Out)
}

func records(t *testing.T, text string) [][]string {
	t.Helper()
	all, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	return all
}

func TestPrivateThingsStayOff(t *testing.T) {
	o := project(t)
	addRun(t, o, "open", 100, nil)
	addRun(t, o, "secret-a", 100, func(s *results.Stored) { s.Run.Publish = new(false) })
	addRun(t, o, "secret-b", 100, nil)
	save(t, o.Results+"/open/replies/quiz.parquet", "secret-reply")
	save(t, o.Results+"/open/notes.md", "secret-note")
	o.Terms = func(r results.Run) judge.Terms { return judge.Terms{Hidden: r.RunID == "secret-b"} }
	for name, text := range build(t, o) {
		if strings.Contains(name+text, "secret-") {
			t.Errorf("%s holds something private", name)
		}
	}
	levels, err := results.ReadTable[judge.Level](o.Out+"/data/levels.parquet", "source")
	must(t, err)
	if len(levels) != 3 || levels[2].Verdict != "fail" || *levels[2].TokSUser != 100 {
		t.Errorf("got %+v", levels)
	}
}

func TestPagesLinkToFilesAndKeepTextAsText(t *testing.T) {
	const aboutLinks = "[deep](notes/deep.md#top) <img src=x> [bad](javascript:alert(1))"
	o := project(t)
	o.Title = hostile
	addRun(t, o, "one", 100, func(s *results.Stored) {
		s.Run.Model = hostile
		s.Run.LaunchCommand = hostile
		s.Levels[0].Profile = hostile
	})
	save(t, o.Content+"/about us.md", "\ufeff# About *us*\r\n\r\n"+aboutLinks+"\r\n")
	save(t, o.Content+"/notes/deep.md", "[home](../index.md) ![plot](plot.png)")
	save(t, o.Content+"/notes/plot.png", "png")
	site := build(t, o)

	runRecord := records(t, site["data/runs.csv"])[1]
	if !slices.Contains(runRecord, "'"+hostile) {
		t.Error("the name was changed")
	}
	cardText := html.UnescapeString(site["runs/one/index.html"])
	if !strings.Contains(cardText, "<code>"+hostile+"</code>") {
		t.Error("the command was changed")
	}

	plainPath := regexp.MustCompile(`^(\.?[\w -]+/?)+$`)
	for name, text := range site {
		if !plainPath.MatchString(name) {
			t.Errorf("%s is not a plain path", name)
		}
		switch path.Ext(name) {
		case ".js":
			if strings.Contains(text, "<img src=x") {
				t.Errorf("%s holds the name as more than text", name)
			}
		case ".csv":
			checkNoFormulas(t, name, text)
		case ".html":
			checkPage(t, site, name)
		}
	}
}

func checkNoFormulas(t *testing.T, name, text string) {
	t.Helper()
	for _, cell := range slices.Concat(records(t, text)...) {
		if strings.HasPrefix(cell, "=") {
			t.Errorf("%s holds the formula %s", name, cell)
		}
	}
}

var localLink = regexp.MustCompile(`(?:href|src)="([^"#:]+)["#]`)

func checkPage(t *testing.T, site map[string]string, name string) {
	t.Helper()
	text := site[name]
	if strings.Contains(text, "<img src=x") || strings.Contains(text, "javascript:") {
		t.Errorf("%s holds input as more than text:\n%s", name, text)
	}
	if name == "404.html" {
		return // it is served at any address, so it has no navigation
	}
	if !strings.Contains(text, ">About us</a>") {
		t.Errorf("%s does not link to the user's page:\n%s", name, text)
	}
	for _, match := range localLink.FindAllStringSubmatch(text, -1) {
		written := match[1]
		target := path.Join(path.Dir(name), strings.ReplaceAll(written, "%20", " "))
		if _, exists := site[target]; !exists {
			t.Errorf("%s links to %s, which is no file", name, written)
		}
	}
}

func TestRenderingAgain(t *testing.T) {
	o := project(t)
	save(t, o.Out+"/CNAME", "mine")
	empty := build(t, o)
	if empty["CNAME"] != "mine" {
		t.Error("the user's own file was not kept")
	}
	holds(t, empty["index.html"], "no results yet")

	fixture.AddRuns(t, o.Results, 7)
	first := build(t, o)
	second := build(t, o)
	if !maps.Equal(first, second) {
		t.Error("the same input gave other bytes")
	}

	save(t, o.Theme+"/templates/leaderboard.html", "{{.NoSuchField}}")
	if err := render.Site(o); !badinput.Is(err) {
		t.Errorf("a broken theme gave %v", err)
	}
	if !maps.Equal(first, files(t, o.Out)) {
		t.Error("a broken theme changed the site")
	}

	must(t, os.RemoveAll(o.Theme))
	must(t, os.RemoveAll(o.Results))
	emptyAgain := build(t, o)
	if !maps.Equal(empty, emptyAgain) {
		t.Error("removing the runs did not restore the empty site")
	}
}

func TestBadInputIsNamed(t *testing.T) {
	addRunWithID := func(o render.Options, id string) {
		addRun(t, o, "two", 1, func(s *results.Stored) { s.Run.RunID = id })
	}
	cases := []struct {
		want  string
		spoil func(render.Options)
	}{
		{"cannot name a folder", func(o render.Options) { addRunWithID(o, "../../up") }},
		{"both hold the run", func(o render.Options) { addRunWithID(o, "one") }},
		{"levels.parquet", func(o render.Options) { save(t, o.Results+"/one/levels.parquet", "cut") }},
		{`about.md: the link "gone.html"`, func(o render.Options) { save(t, o.Content+"/about.md", "[a](gone.md)") }},
		{"break under a sub-path", func(o render.Options) { save(t, o.Content+"/about.md", "[a](/index.html)") }},
		{"one/run.parquet", func(o render.Options) { save(t, o.Results+"/one/run.parquet", "cut") }},
		{"is in the way", func(o render.Options) { save(t, o.Out+"/index.html", "mine") }},
	}
	for _, c := range cases {
		o := project(t)
		addRun(t, o, "one", 100, nil)
		c.spoil(o)
		err := render.Site(o)
		if !badinput.Is(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
