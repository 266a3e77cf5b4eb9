package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/card"
	"infercard/internal/results"
)

// run is a published run.
type run struct {
	card.Card
	dir    string
	levels []card.Level
}

// Path is where the run's card is.
func (r run) Path() string { return "runs/" + r.Run.RunID + "/index.html" }

var safeID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,199}$`)

// readRuns returns the runs to publish, newest first, or every reason why not.
func (s *site) readRuns() (runs []run, err error) {
	dirs, err := results.Dirs(s.Results)
	mistakes, dirOf := []error{err}, map[string]string{}
	for _, dir := range dirs {
		stored, err := results.Read(dir)
		id := stored.Run.RunID
		switch other := dirOf[strings.ToLower(id)]; {
		case id != "" && s.hides(stored.Run):
		case err != nil:
			mistakes = append(mistakes, err)
		case !safeID.MatchString(id):
			mistakes = append(mistakes, badinput.Errorf("%s: the run_id %q cannot name a folder; use letters, digits, '.', '_' and '-', or move the run away",
				filepath.Join(dir, results.RunFile), id))
		case other != "":
			mistakes = append(mistakes, badinput.Errorf("%s and %s both hold the run %s; move one away", other, dir, id))
		default:
			dirOf[strings.ToLower(id)] = dir
			var terms card.Terms
			if s.Terms != nil {
				terms = s.Terms(stored.Run)
			}
			runs = append(runs, run{card.New(stored, terms), dir, card.Levels(stored, terms)})
		}
	}
	slices.SortFunc(runs, func(a, b run) int {
		return cmp.Or(cmp.Compare(b.Run.StartedAt, a.Run.StartedAt), cmp.Compare(b.Run.RunID, a.Run.RunID))
	})
	return runs, errors.Join(mistakes...)
}

func (s *site) hides(r results.Run) bool {
	return r.Publish != nil && !*r.Publish || s.Hidden != nil && s.Hidden(r)
}

// cardPage is the data of card.html.
type cardPage struct {
	card.Card
	Sections  []profileSection
	Downloads []string
}

type profileSection struct {
	card.Profile
	Anchor string
	Charts []chart
}

func profileAnchor(p card.Profile) string { return results.Slug(p.Name) + "-" + results.Slug(p.Start) }

// publishedTables leaves out the replies, which are private.
var publishedTables = []string{
	results.RunFile, results.LevelsFile, results.RequestsFile, results.GapsFile,
	results.TelemetryFile, results.ScoresFile, results.SamplesFile,
}

func (s *site) writeRun(r run) error {
	folder, view := path.Dir(r.Path())+"/", cardPage{Card: r.Card, Downloads: []string{"card.json"}}
	encoded, err := json.Marshal(r.Card)
	if err == nil {
		err = s.out.write(folder+"card.json", append(encoded, '\n'))
	}
	if err != nil {
		return err
	}
	for _, name := range publishedTables {
		data, err := readInside(r.dir, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = s.out.write(folder+name, data)
		}
		if err != nil {
			return err
		}
		view.Downloads = append(view.Downloads, name)
	}
	hasCharts := false
	for _, profile := range r.Profiles {
		section := profileSection{profile, profileAnchor(profile), profileCharts(profile)}
		view.Sections, hasCharts = append(view.Sections, section), hasCharts || len(section.Charts) > 0
	}
	return s.writePage("card.html", page{
		Path: r.Path(), Title: r.Title() + " · " + r.Subtitle(), HasCharts: hasCharts, Data: view,
		Description: fmt.Sprintf("Capacity, latency, cost and accuracy of %s (%s).", r.Title(), r.Subtitle()),
	})
}

// readInside follows no link out of the folder, since what it reads is published.
func readInside(dir, name string) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, badinput.Mark(err)
	}
	defer root.Close() //nolint:errcheck // only read
	data, err := root.ReadFile(name)
	if err != nil {
		return nil, badinput.Errorf("%s: %w; put a plain, readable file there", dir, err)
	}
	return data, nil
}
