package render_test

import (
	"crypto/sha256"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"infercard/internal/results"
	"infercard/internal/testenv"
	"infercard/render"
)

func TestManifestAndRawURL(t *testing.T) {
	o := project(t)
	addRun(t, o, "one", 100, func(s *results.Stored) {
		s.Run.Checksums = map[string]string{results.RequestsFile: results.Checksum([]byte("rows"))}
	})
	save(t, o.Results+"/one/"+results.RequestsFile, "rows")
	for rawURL, raw := range map[string]string{"": "runs/one/requests.parquet", "https://example.com/raw": "https://example.com/raw/one/requests.parquet"} {
		o.RawURL = rawURL
		site := build(t, o)
		if _, copied := site["runs/one/requests.parquet"]; copied != (rawURL == "") {
			t.Errorf("with raw_url %q, copied is %t", rawURL, copied)
		}
		holds(t, site["runs/one/index.html"], `href="`+strings.TrimPrefix(raw, "runs/one/")+`"`)
		var manifest struct {
			Files []struct{ URL, SHA256 string }
		}
		must(t, json.Unmarshal([]byte(site["data/manifest.json"]), &manifest))
		if site[raw] = "rows"; len(manifest.Files) != 11 { // three tables in two forms, card.json, and the run's four
			t.Errorf("got %+v", manifest)
		}
		for _, file := range manifest.Files {
			if file.SHA256 != fmt.Sprintf("%x", sha256.Sum256([]byte(site[file.URL]))) {
				t.Errorf("%s has another checksum", file.URL)
			}
		}
	}
}

func TestSitemapListsEveryPage(t *testing.T) {
	o := project(t)
	o.URL, o.License = "https://example.com/board", "CC-BY-4.0"
	addRun(t, o, "one", 100, nil)
	site := build(t, o)
	var sitemap struct {
		Pages []string `xml:"url>loc"`
	}
	must(t, xml.Unmarshal([]byte(site["sitemap.xml"]), &sitemap))
	var want []string
	for name := range site {
		if path.Ext(name) == ".html" && name != "404.html" {
			want = append(want, o.URL+"/"+name)
		}
	}
	if slices.Sort(want); !slices.Equal(sitemap.Pages, want) {
		t.Errorf("got %q, want %q", sitemap.Pages, want)
	}
	holds(t, site["data/index.html"], `"@type":"Dataset"`, `"license":"CC-BY-4.0"`, o.URL+"/data/levels.parquet")
}

func TestALargeFileIsWarnedOf(t *testing.T) {
	o, log := project(t), &strings.Builder{}
	o.Log = log
	save(t, o.Content+"/fits.pdf", strings.Repeat("x", 25<<20))
	save(t, o.Content+"/large.pdf", strings.Repeat("x", 25<<20+1))
	must(t, render.Site(o))
	if got := log.String(); !strings.Contains(got, "large.pdf is 25 MiB") || strings.Contains(got, "fits.pdf") {
		t.Errorf("got %q", got)
	}
}

func TestOwnThemeAndNotes(t *testing.T) {
	o := project(t)
	addRun(t, o, "one", 100, func(s *results.Stored) { s.Run.Model, s.Run.GPU, s.Run.GPUCount = "Org/One", "H100 80GB", new(2) })
	save(t, o.Theme+"/static/site.css", "mine")
	save(t, o.Content+"/models/org-one.md", "Of the *model*")
	save(t, o.Content+"/hardware/h100-80gb.md", "Of the GPU")
	site := build(t, o)
	if site["static/site.css"] != "mine" || site["static/judge.js"] == "" {
		t.Error("the theme did not replace just its one file")
	}
	holds(t, site["models/org-one.html"], "Of the <em>model</em>", "runs/one/")
	holds(t, site["hardware/h100-80gb.html"], "Of the GPU", "runs/one/")
	holds(t, site["methodology.html"], `id="ranking"`, "few-samples")
	if strings.Contains(site["methodology.html"], "go test") {
		t.Error("the methodology speaks to developers")
	}
}

func TestACardIsUnder150KB(t *testing.T) {
	o := project(t)
	addRuns(t, o.Results, 1)
	site, page := build(t, o), "runs/"+fixtureID(0)+"/index.html"
	size := len(site[page])
	for _, asset := range regexp.MustCompile(`"\.\./\.\./(static/[^"]+)"`).FindAllStringSubmatch(site[page], -1) {
		if !strings.Contains(asset[1], "echarts") {
			size += len(site[asset[1]])
		}
	}
	if t.Log(size, "bytes with its styles and scripts"); size >= 150_000 {
		t.Fail()
	}
}

func TestTheDataPagesSnippetsRun(t *testing.T) {
	python := testenv.Program(t, "python3")
	if exec.Command(python, "-c", "import duckdb, pandas, pyarrow").Run() != nil {
		testenv.Missing(t, "needs Python with duckdb, pandas and pyarrow")
	}
	o := project(t)
	addRun(t, o, "real", 123, func(s *results.Stored) { s.Levels[2].OutputTokS = new(999.0) }) // the level that fails
	addRun(t, o, "sim", 999, func(s *results.Stored) { s.Run.Source = results.Simulated })
	page := build(t, o)["data/index.html"]
	for name, runner := range map[string]string{"DuckDB": "import duckdb; print(duckdb.sql(code).fetchall())", "pandas": "exec(code)"} {
		snippet := regexp.MustCompile(`(?s)data-snippet="` + name + `"[^>]*><code>(.*?)</code>`).FindStringSubmatch(page)
		if snippet == nil {
			t.Fatal("no snippet for", name)
		}
		command := exec.CommandContext(t.Context(), python, "-c", "import sys; code = sys.argv[1]; "+runner, html.UnescapeString(snippet[1]))
		command.Dir = o.Out
		if out, err := command.CombinedOutput(); err != nil || !strings.Contains(string(out), "123.0") || strings.Contains(string(out), "999") {
			t.Errorf("%s: %v\n%s", name, err, out)
		}
	}
}

func TestAPreviewFollowsItsSources(t *testing.T) {
	o, builds := project(t), 0
	preview := &render.Preview{Options: func() (render.Options, error) { builds++; return o, nil }}
	get := func(address string, status int, want string) {
		t.Helper()
		reply := httptest.NewRecorder()
		if preview.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, address, nil)); reply.Code != status {
			t.Errorf("%s: got %d, want %d", address, reply.Code, status)
		}
		holds(t, reply.Body.String(), want)
	}
	get("/", http.StatusOK, "no results yet")
	if get("/about.html", http.StatusNotFound, "not found"); builds != 1 {
		t.Errorf("%d builds of unchanged sources", builds)
	}
	addRun(t, o, "one", 100, nil)
	get("/", http.StatusOK, "runs/one/")
	save(t, o.Content+"/about.md", "[a](gone.md)")
	get("/", http.StatusInternalServerError, "about.md")
	must(t, os.Remove(o.Content+"/about.md"))
	get("/runs/one/", http.StatusOK, "Reproduce")
}
