// Package render turns results, Markdown and a theme into a static site.
package render

import (
	"cmp"
	"context"
	"errors"
	"html/template"
	"io"
	"maps"
	"net/url"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"infercard/internal/board"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// Options says what to render, and where. Only Out must exist or be creatable.
type Options struct {
	Content, Results, Out, Theme string
	// URL is the site's public address, for the sitemap and link previews.
	Title, URL string
	// RawURL, if set, is where run folders are hosted. Their large files are linked, and not copied.
	RawURL string
	// License names the licence of the published data.
	License string
	// Logo is a picture's file, Accent a colour as #rrggbb, and Footer is Markdown. Each may be empty.
	Logo, Accent, Footer string
	// Terms, if set, overrides the SLO and price of a run, or keeps it off the site.
	Terms func(results.Run) judge.Terms
	// Fits, if set, has each run's model fitted, to explain its machine and to predict other workloads.
	Fits *FitCache
	Log  io.Writer
	// Context, if set, ends the build early and leaves the old site whole.
	Context context.Context
}

// site is one build.
type site struct {
	Options
	Nav     []link
	Runtime script

	out       *output
	templates *template.Template
	index     index
	// runs are the published ones, newest first. These three are known once every card is written.
	runs   []*board.Digest
	boards []placedBoard
	tasks  []board.Task
	// notes holds the user's Markdown for a generated page, by that page's path.
	notes map[string]note
	// posts are newest first. They are known before any page is written.
	posts []post
	// userPages leaves out drafts.
	userPages []*userPage
	footer    template.HTML
	pages     pageList
	fits      fits
	feed      runEntries
}

type link struct{ Text, Path string }

// Site writes the site. The same input gives the same bytes, and bad input leaves the old site whole.
func Site(options Options) (err error) {
	s := newSite(options)
	indexErr := s.readIndex()
	themeErr := s.parseTemplates()
	if err := errors.Join(indexErr, themeErr); err != nil {
		return err
	}

	defer collectGarbageRarely(len(s.index.runs))()

	s.out, err = openOutput(s.Context, s.Out, s.Log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.out.close()) }()

	if err := s.build(); err != nil {
		return err
	}
	// Every page has the footer's links, and none is to blame for them.
	maps.Copy(s.pages.targets, s.footerLinks())
	if err := s.pages.checkLinks(s.out); err != nil {
		return err
	}
	s.warnOfSize()
	return s.out.publish()
}

// collectGarbageRarely lets the heap grow to a size that suits the site, until the returned function is called.
// Nearly all that a build allocates is short-lived, and collecting it as it comes takes a quarter of the time.
func collectGarbageRarely(runs int) (restore func()) {
	const baseBytes, bytesForARun = 130 << 20, 230 << 10
	limit := debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), baseBytes+bytesForARun*int64(runs)))
	percent := debug.SetGCPercent(800)
	return func() {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}
}

func newSite(options Options) *site {
	options.Title = cmp.Or(options.Title, "LLM inference leaderboard")
	options.URL = asFolder(options.URL)
	options.RawURL = asFolder(options.RawURL)
	options.Context = cmp.Or(options.Context, context.Background())
	if options.Log == nil {
		options.Log = io.Discard
	}
	if options.Terms == nil {
		options.Terms = func(results.Run) judge.Terms { return judge.Terms{} }
	}
	nav := []link{
		{"Choose", "index.html"},
		{"Leaderboards", boardsPath},
		{"Accuracy", "accuracy.html"},
		{"Compare", "compare.html"},
		{"Models", "models/index.html"},
		{"Hardware", "hardware/index.html"},
		{"Data", "data/index.html"},
		{"Glossary", glossaryPath},
		{"Methodology", methodologyPath},
	}
	return &site{
		Options: options,
		Nav:     nav,
		notes:   map[string]note{},
		fits:    fits{byRun: map[string]fit{}, reported: time.Now()},
	}
}

// asFolder ends an address with a slash, unless it is empty.
func asFolder(address string) string {
	if address == "" {
		return ""
	}
	return strings.TrimSuffix(address, "/") + "/"
}

// HasRuns reports whether any run is published.
func (s *site) HasRuns() bool { return len(s.index.runs) > 0 }

// address is absolute where the site has a URL, and else from the site's top.
func (s *site) address(name string) string {
	relative := url.URL{Path: name}
	return s.URL + relative.EscapedPath()
}

func (s *site) build() error {
	// The assets and the content come first, as every page depends on them.
	assetsErr := s.writeAssets()
	logoErr := s.writeLogo()
	contentErr := s.readContent()
	if err := cmp.Or(assetsErr, logoErr, contentErr); err != nil {
		return err
	}

	tables, err := openDataTables(s.out)
	defer tables.close()
	if err != nil {
		return err
	}
	if err := s.writeRuns(tables); err != nil {
		return err
	}
	s.rank(board.Ranked(s.runs))
	if err := s.writeContent(); err != nil {
		return err
	}
	// The longest jobs go first.
	jobs := []func() error{
		func() error { return s.writeData(tables) },
		s.writeFront, s.writeHistories, s.writeBoards, s.writeTopics, s.writeBadges,
		s.writeAccuracy, s.writeCompare, s.writeGlossary, s.writeMethodology,
	}
	if err := inParallel(len(jobs), func(i int) error { return jobs[i]() }); err != nil {
		return err
	}
	return s.writeForHosts()
}

// rank makes the leaderboards and accuracy tables of runs that come newest first.
func (s *site) rank(runs []*board.Digest) {
	var ranking sync.WaitGroup
	ranking.Go(func() { s.tasks = board.Tasks(runs) })
	s.boards = placeBoards(board.Boards(runs))
	ranking.Wait()
}

// inParallel does a job for each item, and returns every error in the items' order.
func inParallel(items int, job func(i int) error) error {
	errs := make([]error, items)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range items {
		group.Go(func() error {
			errs[i] = job(i)
			return nil
		})
	}
	_ = group.Wait() // the jobs' errors are in errs
	return errors.Join(errs...)
}
