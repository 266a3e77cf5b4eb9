package render_test

import (
	"crypto/sha256"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"infercard/internal/results"
	"infercard/render"
	"infercard/render/internal/fixture"
)

func TestManifestAndRawURL(t *testing.T) {
	o := project(t)
	addRun(t, o, "one", 100, func(s *results.Stored) {
		levels, _ := results.Encode(s.Levels)
		scores, _ := results.Encode(s.Scores)
		s.Run.Checksums = map[string]string{
			results.RequestsFile: results.Checksum([]byte("rows")),
			results.LevelsFile:   results.Checksum(levels),
			results.ScoresFile:   results.Checksum(scores),
		}
	})
	save(t, o.Results+"/one/"+results.RequestsFile, "rows")
	addressByRawURL := map[string]string{
		"":                        "runs/one/requests.parquet",
		"https://example.com/raw": "https://example.com/raw/one/requests.parquet",
	}
	for rawURL, address := range addressByRawURL {
		o.RawURL = rawURL
		site := build(t, o)
		_, copied := site["runs/one/requests.parquet"]
		wantCopied := rawURL == ""
		if copied != wantCopied {
			t.Errorf("with raw_url %q, copied is %t", rawURL, copied)
		}
		holds(t, site["runs/one/index.html"], `href="`+strings.TrimPrefix(address, "runs/one/")+`"`)
		var manifest struct {
			Files []struct{ URL, SHA256 string }
		}
		must(t, json.Unmarshal([]byte(site["data/manifest.json"]), &manifest))
		if len(manifest.Files) != 20 { // seven tables in two forms, README.md, card.json, and the run's four
			t.Errorf("got %+v", manifest)
		}
		site[address] = "rows" // what that address would serve
		for _, file := range manifest.Files {
			sum := sha256.Sum256([]byte(site[file.URL]))
			if file.SHA256 != fmt.Sprintf("%x", sum) {
				t.Errorf("%s has another checksum", file.URL)
			}
		}
	}
}

func TestSitemapListsEveryPage(t *testing.T) {
	o := project(t)
	o.URL = "https://example.com/board"
	o.License = "CC-BY-4.0"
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
	slices.Sort(want)
	if !slices.Equal(sitemap.Pages, want) {
		t.Errorf("got %q, want %q", sitemap.Pages, want)
	}
	holds(t, site["data/index.html"], `"@type":"Dataset"`, `"license":"CC-BY-4.0"`, o.URL+"/data/levels.parquet")
}

func TestALargeFileIsWarnedOf(t *testing.T) {
	o := project(t)
	log := &strings.Builder{}
	o.Log = log
	save(t, o.Content+"/fits.pdf", strings.Repeat("x", 25<<20))
	save(t, o.Content+"/large.pdf", strings.Repeat("x", 25<<20+1))
	must(t, render.Site(o))
	got := log.String()
	if !strings.Contains(got, "large.pdf is 25 MiB") || strings.Contains(got, "fits.pdf") {
		t.Errorf("got %q", got)
	}
}

func TestOwnThemeAndNotes(t *testing.T) {
	o := project(t)
	addRun(t, o, "one", 100, func(s *results.Stored) {
		s.Run.Model = "Org/One"
		s.Run.GPU = "H100 80GB"
		s.Run.GPUCount = new(2)
	})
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
	fixture.AddRuns(t, o.Results, 1)
	site := build(t, o)
	page := site["runs/"+fixture.RunID(0)+"/index.html"]
	size := len(page)
	assetLink := regexp.MustCompile(`"\.\./\.\./(static/[^"]+)"`)
	for _, match := range assetLink.FindAllStringSubmatch(page, -1) {
		asset := match[1]
		if !strings.Contains(asset, "echarts") {
			size += len(site[asset])
		}
	}
	t.Log(size, "bytes with its styles and scripts")
	if size >= 150_000 {
		t.Fail()
	}
}

func TestAPreviewFollowsItsSources(t *testing.T) {
	o := project(t)
	builds := 0
	preview := &render.Preview{Options: func() (render.Options, error) {
		builds++
		return o, nil
	}}
	get := func(address string, status int, want string) {
		t.Helper()
		reply := httptest.NewRecorder()
		preview.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, address, nil))
		if reply.Code != status {
			t.Errorf("%s: got %d, want %d", address, reply.Code, status)
		}
		holds(t, reply.Body.String(), want)
	}
	get("/", http.StatusOK, "no results yet")
	get("/about.html", http.StatusNotFound, "not found")
	if builds != 1 {
		t.Errorf("%d builds of unchanged sources", builds)
	}
	addRun(t, o, "one", 100, nil)
	get("/", http.StatusOK, "runs/one/")
	save(t, o.Content+"/about.md", "[a](gone.md)")
	get("/", http.StatusInternalServerError, "about.md")
	must(t, os.Remove(o.Content+"/about.md"))
	get("/runs/one/", http.StatusOK, "Reproduce")
}
