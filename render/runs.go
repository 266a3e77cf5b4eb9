package render

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"infercard/internal/badinput"
	"infercard/internal/card"
	"infercard/internal/results"
	"infercard/render/internal/board"
)

// runsAtOnce bounds memory: only so many runs' levels are held at a time.
const runsAtOnce = 50

func runFolder(run results.Run) string { return "runs/" + run.RunID + "/" }
func cardPath(run results.Run) string  { return runFolder(run) + "index.html" }

// writeRuns writes each run's folder, adds it to the tables, and returns what the boards need.
func (s *site) writeRuns(data *tables) (runs []*board.Run, err error) {
	var mistakes []error
	for batch := range slices.Chunk(s.index.runs, runsAtOnce) {
		rows, digests := make([]runRows, len(batch)), make([]*board.Run, len(batch))
		err := inParallel(len(batch), func(i int) error {
			stored, err := results.ReadRest(batch[i].Dir, batch[i].Run)
			if err != nil {
				return err
			}
			var terms card.Terms
			if s.Terms != nil {
				terms = s.Terms(stored.Run)
			}
			c := card.New(stored, terms)
			files, err := s.writeFiles(c, stored.Dir)
			if err != nil {
				return err
			}
			rows[i], digests[i] = rowsOf(c, card.Levels(stored, terms), files), board.Digest(c, profileAnchor)
			return errors.Join(s.writeCard(c, files), s.writeCompared(c))
		})
		if err == nil {
			err = data.add(rows)
		}
		runs, mistakes = append(runs, digests...), append(mistakes, err)
	}
	return runs, errors.Join(mistakes...)
}

// A file is a download, as the manifest lists it.
type file struct {
	// URL is from the site's top, unless the file is hosted elsewhere.
	URL    string `json:"url"`
	Bytes  *int   `json:"bytes"`
	SHA256 string `json:"sha256"`
	Name   string `json:"-"`
	// Href is the link from the run's own card.
	Href string `json:"-"`
}

// Replies are left out, since they are private.
var (
	smallTables = []string{results.RunFile, results.LevelsFile, results.ScoresFile}
	rawTables   = []string{results.RequestsFile, results.GapsFile, results.TelemetryFile, results.SamplesFile}
)

func (s *site) writeDownload(folder, name string, data []byte) (file, error) {
	return file{URL: folder + name, Bytes: new(len(data)), SHA256: results.Checksum(data), Name: name, Href: name}, s.out.write(folder+name, data)
}

func (s *site) writeFiles(c card.Card, dir string) ([]file, error) {
	encoded, err := c.MarshalJSON()
	if err != nil {
		return nil, err
	}
	written, err := s.writeDownload(runFolder(c.Run), "card.json", append(encoded, '\n'))
	files, mistakes := []file{written}, []error{err}
	for _, name := range slices.Concat(smallTables, rawTables) {
		if s.RawURL != "" && slices.Contains(rawTables, name) {
			if checksum, listed := c.Run.Checksums[name]; listed {
				address := s.RawURL + c.Run.RunID + "/" + name
				files = append(files, file{URL: address, SHA256: checksum, Name: name, Href: address})
			}
			continue
		}
		data, err := readInside(dir, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err == nil {
			written, err = s.writeDownload(runFolder(c.Run), name, data)
		}
		files, mistakes = append(files, written), append(mistakes, err)
	}
	return files, errors.Join(mistakes...)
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
