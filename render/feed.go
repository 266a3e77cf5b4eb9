package render

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"infercard/internal/results"
)

const (
	feedPath = "feed.xml"
	// feedEntries bounds the runs, and the posts apart from them, so that a fleet's results push out no post.
	feedEntries = 50
)

// unknownDate is that of an undated import. Atom demands a date, and a clock would give other bytes each time.
var unknownDate = time.Unix(0, 0).UTC()

type atomFeed struct {
	XMLName xml.Name    `xml:"http://www.w3.org/2005/Atom feed"`
	ID      string      `xml:"id"`
	Title   string      `xml:"title"`
	Updated time.Time   `xml:"updated"`
	Author  string      `xml:"author>name"`
	Links   []atomLink  `xml:"link"`
	Entries []atomEntry `xml:"entry"`
}

type atomEntry struct {
	ID        string       `xml:"id"`
	Title     string       `xml:"title"`
	Published *time.Time   `xml:"published"`
	Updated   time.Time    `xml:"updated"`
	Author    string       `xml:"author>name"`
	Link      atomLink     `xml:"link"`
	Category  atomCategory `xml:"category"`
	Summary   string       `xml:"summary,omitempty"`
}

type atomLink struct {
	Rel  string `xml:"rel,attr"`
	Href string `xml:"href,attr"`
}

type atomCategory struct {
	Term string `xml:"term,attr"`
}

// runEntries gathers an entry for each card.
type runEntries struct {
	mu  sync.Mutex
	all []atomEntry
}

// atomID does not hold the site's address, so that readers see nothing anew when the site moves.
func atomID(parts ...string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("infercard:"+strings.Join(parts, ":"))).URN()
}

// addToFeed dates a run by its last edit, so that a retraction comes to the top.
func (s *site) addToFeed(run results.Run, card page) {
	entry := atomEntry{
		ID:       atomID("run", run.RunID),
		Title:    card.Title,
		Updated:  unknownDate,
		Author:   cmp.Or(run.Credit, s.Title),
		Link:     atomLink{Rel: "alternate", Href: s.address(card.Path)},
		Category: atomCategory{Term: "result"},
		Summary:  card.Description,
	}
	if run.Note != "" {
		entry.Summary += " Note: " + run.Note
	}
	if started, isDated := feedTime(run.StartedAt); isDated {
		entry.Published, entry.Updated = &started, started
	}
	for _, edit := range run.Edits {
		if at, isDated := feedTime(edit.At); isDated && at.After(entry.Updated) {
			entry.Updated = at
		}
	}
	s.feed.mu.Lock()
	defer s.feed.mu.Unlock()
	s.feed.all = append(s.feed.all, entry)
}

func feedTime(text string) (at time.Time, isDated bool) {
	at, err := time.Parse(time.RFC3339, text)
	at = at.UTC()
	return at, err == nil && at.After(unknownDate) && at.Year() <= 9999
}

func (s *site) postEntries() (entries []atomEntry) {
	for _, p := range s.posts {
		entries = append(entries, atomEntry{
			ID:        atomID("post", p.Date.Format(time.DateOnly), p.Path),
			Title:     p.Title,
			Published: &p.Date,
			Updated:   p.Date,
			Author:    s.Title,
			Link:      atomLink{Rel: "alternate", Href: s.address(p.Path)},
			Category:  atomCategory{Term: "post"},
			Summary:   p.Summary,
		})
	}
	return entries
}

func newestFirst(entries []atomEntry) []atomEntry {
	slices.SortFunc(entries, func(a, b atomEntry) int {
		return cmp.Or(b.Updated.Compare(a.Updated), strings.Compare(a.Link.Href, b.Link.Href))
	})
	return entries
}

// writeFeed has links from the feed itself where the site has no URL, as Atom allows.
func (s *site) writeFeed() error {
	feed := atomFeed{
		ID:      atomID("site", cmp.Or(s.URL, s.Title)),
		Title:   s.Title,
		Updated: unknownDate,
		Author:  s.Title,
		Links: []atomLink{
			{Rel: "self", Href: s.address(feedPath)},
			{Rel: "alternate", Href: s.address("index.html")},
		},
	}
	for _, entries := range [][]atomEntry{s.feed.all, s.postEntries()} {
		feed.Entries = append(feed.Entries, newestFirst(entries)[:min(len(entries), feedEntries)]...)
	}
	if len(newestFirst(feed.Entries)) > 0 {
		feed.Updated = feed.Entries[0].Updated
	}
	return s.writeXML(feedPath, feed)
}
