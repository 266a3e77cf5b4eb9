package render_test

import (
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"image/png"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"infercard/internal/results"
	"infercard/render"
)

const siteURL = "https://example.com/board/"

func metaOf(t *testing.T, page, name string) string {
	t.Helper()
	found := regexp.MustCompile(`<meta (?:name|property)="` + name + `" content="([^"]*)">`).FindStringSubmatch(page)
	if found == nil {
		t.Fatalf("no %s in %.900s", name, page)
	}
	return html.UnescapeString(found[1])
}

func lacksAll(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Errorf("%q is in %s", part, text)
		}
	}
}

func TestEveryPageHasAPictureAndFindsTheFeed(t *testing.T) {
	for _, address := range []string{siteURL, ""} {
		o := project(t)
		o.URL = address
		addRun(t, o, "one", 100, nil)
		save(t, o.Content+"/posts/news.md", "---\ntitle: News\ndate: 2026-02-03\nsummary: FP8 wins.\n---\nText.")
		site := build(t, o)
		pictures := map[string]bool{}
		for name, page := range site {
			if path.Ext(name) != ".html" || name == "404.html" {
				continue
			}
			image, isAbsolute := strings.CutPrefix(metaOf(t, page, "og:image"), siteURL)
			if isAbsolute != (address != "") {
				t.Errorf("%s has the picture %s", name, image)
			}
			if !isAbsolute {
				image = path.Join(path.Dir(name), image)
			}
			decoded, err := png.Decode(strings.NewReader(site[image]))
			must(t, err)
			size := metaOf(t, page, "og:image:width") + "," + metaOf(t, page, "og:image:height")
			if decoded.Bounds().Max.String() != "("+size+")" || size != "1200,630" {
				t.Errorf("%s is %v, and %s says %s", image, decoded.Bounds(), name, size)
			}
			holds(t, page, "summary_large_image", `type="application/atom+xml"`)
			pictures[site[image]] = true
		}
		if len(pictures) != 4 {
			t.Errorf("%d pictures, want the card's, the board's, the post's and the site's", len(pictures))
		}
		holds(t, metaOf(t, site["posts/news.html"], "og:image:alt"), "News", "3 February 2026", "FP8 wins.")
		holds(t, metaOf(t, site["boards/index.html"], "og:description"), "100 tokens a second, with 4 users")
	}
}

func TestASharedFigureKeepsItsMarks(t *testing.T) {
	o := project(t)
	addRun(t, o, "plain", 123, nil)
	addRun(t, o, "sim", 123, func(s *results.Stored) {
		s.Run.Source = results.Simulated
		s.Levels = s.Levels[:2]
		s.Scores[0].NTotal = new(50)
	})
	addRun(t, o, "gone", 123, func(s *results.Stored) { s.Run.Retracted = "a bad driver" })
	addRun(t, o, "guest", 123, func(s *results.Stored) { s.Run.Credit = "Ana" })
	site := build(t, o)
	for _, name := range []string{"og:description", "og:image:alt"} {
		of := func(id string) string { return metaOf(t, site["runs/"+id+"/index.html"], name) }
		holds(t, of("plain"), "chat: 4 max users", "123 tok/s", "12.3%", "SLO: p99 TTFT")
		lacksAll(t, of("plain"), "Marked")
		holds(t, of("sim"), "Marked: simulated", "chat: ≥ 4 max users", "10 of 50")
		holds(t, of("gone"), "Retracted: a bad driver")
		lacksAll(t, of("gone"), "123", "12.3", "users")
		holds(t, of("guest"), "contributed", "Measured by Ana")
	}
}

// textOfXML fails unless the file is well formed, and has only these elements.
func textOfXML(t *testing.T, file, elements string) string {
	t.Helper()
	var text strings.Builder
	decoder := xml.NewDecoder(strings.NewReader(file))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String()
		}
		must(t, err)
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			if !slices.Contains(strings.Fields(elements), token.Name.Local) {
				t.Errorf("an element %s in %s", token.Name.Local, file)
			}
		}
	}
}

func badgeText(t *testing.T, o render.Options, setup results.Setup) string {
	t.Helper()
	return textOfXML(t, build(t, o)["badges/"+setup.ID()+".svg"], "svg title clipPath rect g text")
}

func TestABadgeFollowsItsSetupsRow(t *testing.T) {
	o := project(t)
	o.URL = siteURL
	setup := results.Setup{Model: "m"}
	add := func(id string, day int, tokS float64, change func(*results.Stored)) {
		addRun(t, o, id, tokS, func(s *results.Stored) {
			s.Run.Setup = setup
			s.Run.StartedAt = fmt.Sprintf("2026-01-%02dT00:00:00.000Z", day)
			change(s)
		})
	}
	unchanged := func(*results.Stored) {}
	retract := func(s *results.Stored) { s.Run.Retracted = "wrong" }
	byAna := func(s *results.Stored) { s.Run.Credit = "Ana" }

	add("first", 1, 111, unchanged)
	holds(t, badgeText(t, o, setup), "chat", "max users 4 · 111 output tok/s")
	card := html.UnescapeString(files(t, o.Out)["runs/first/index.html"])
	holds(t, card, "("+siteURL+"badges/"+setup.ID()+".svg)]("+siteURL+"models/m.html)")

	add("second", 2, 222, unchanged)
	add("guest", 3, 333, byAna)
	add("sim", 4, 444, func(s *results.Stored) { s.Run.Source = results.Simulated })
	holds(t, badgeText(t, o, setup), "222 output")

	add("first", 1, 111, retract)
	add("second", 2, 222, retract)
	holds(t, badgeText(t, o, setup), "333 output", "contributed", "by Ana")

	add("guest", 3, 333, retract)
	holds(t, badgeText(t, o, setup), "444 output", "simulated")

	add("sim", 4, 444, retract)
	gone := badgeText(t, o, setup)
	holds(t, gone, "retracted")
	lacksAll(t, gone, "tok/s", "users")
}

func TestAContributorsWorkloadDoesNotTakeTheOwnersBadge(t *testing.T) {
	o := project(t)
	addRun(t, o, "own", 111, func(s *results.Stored) { s.Levels = nil })
	addRun(t, o, "guest", 999, func(s *results.Stored) { s.Run.Model, s.Run.Credit = "own", "Ana" })
	holds(t, badgeText(t, o, results.Setup{Model: "own"}), "quiz", "11.1%")
}

type feedEntry struct {
	ID        string `xml:"id"`
	Title     string `xml:"title"`
	Published string `xml:"published"`
	Updated   string `xml:"updated"`
	Author    string `xml:"author>name"`
	Summary   string `xml:"summary"`
}

func entriesOf(t *testing.T, o render.Options) []feedEntry {
	t.Helper()
	var feed struct {
		Entries []feedEntry `xml:"http://www.w3.org/2005/Atom entry"`
	}
	must(t, xml.Unmarshal([]byte(build(t, o)["feed.xml"]), &feed))
	return feed.Entries
}

func TestTheFeedKeepsItsIdsAndBringsUpARetraction(t *testing.T) {
	o := project(t)
	addRun(t, o, "old", 100, func(s *results.Stored) { s.Run.Credit = "Ana" })
	addRun(t, o, "undated", 100, func(s *results.Stored) { s.Run.StartedAt, s.Run.Source = "", results.Imported })
	save(t, o.Content+"/news.md", "---\ntitle: News\ndate: 2026-02-03\n---\nFP8 wins.")
	before := entriesOf(t, o)
	if len(before) != 3 {
		t.Fatalf("got %+v", before)
	}
	post, old, undated := before[0], before[1], before[2]
	if post.Summary != "FP8 wins." || old.Author != "Ana" || undated.Published != "" || undated.Updated[:4] != "1970" {
		t.Errorf("got %+v", before)
	}

	o.URL = siteURL
	addRun(t, o, "old", 100, func(s *results.Stored) {
		s.Run.Retracted = "a bad driver"
		s.Run.Edits = []results.Edit{{At: "2026-03-01T10:00:00.000Z", Column: "retracted"}}
	})
	after := entriesOf(t, o)
	top := after[0]
	if top.ID != old.ID || top.Published != old.Published || top.Updated != "2026-03-01T10:00:00Z" {
		t.Errorf("%+v became %+v", old, top)
	}
	holds(t, top.Title, "retracted")
	if after[1] != post || after[2] != undated || post.ID == old.ID {
		t.Errorf("%+v became %+v", before, after)
	}
}

func TestManyRunsPushNoPostOutOfTheFeed(t *testing.T) {
	o := project(t)
	save(t, o.Content+"/news.md", "---\ntitle: News\ndate: 2020-02-03\n---\nOld.")
	for i := range 52 {
		addRun(t, o, fmt.Sprint("run", i), 100, func(s *results.Stored) { s.Levels, s.Scores = nil, nil })
	}
	if entries := entriesOf(t, o); len(entries) != 51 || entries[50].Title != "News" {
		t.Errorf("got %d entries", len(entries))
	}
}

func TestSharedTextStaysText(t *testing.T) {
	const text = "]]><script>&\"'\x00\x1b\ufffe</text>"
	o := project(t)
	o.Title = text
	setup := results.Setup{Model: text, Hardware: text, Labels: map[string]string{"k": text}}
	addRun(t, o, "one", 100, func(s *results.Stored) {
		s.Run.Setup, s.Run.Credit, s.Run.Note = setup, text, text
		for i := range s.Levels {
			s.Levels[i].Profile = text
		}
	})
	holds(t, badgeText(t, o, setup), "]]><script>&\"'")
	site := files(t, o.Out)
	const atom = "feed id title updated published author name link entry category summary"
	holds(t, textOfXML(t, site["feed.xml"], atom), "Note: ]]><script>&\"'")
	holds(t, metaOf(t, site["runs/one/index.html"], "og:image:alt"), "Measured by ]]><script>&\"'")
	lacksAll(t, site["runs/one/index.html"]+site["boards/index.html"], "]]><script>")
}
