package render

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"infercard/internal/badinput"
	"infercard/internal/board"
	"infercard/internal/card"
	"infercard/internal/engine"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// runsAtOnce bounds memory: only so many runs' levels are held at a time.
const runsAtOnce = 50

func runFolder(run results.Run) string { return "runs/" + run.RunID + "/" }
func cardPath(run results.Run) string  { return runFolder(run) + "index.html" }

// writeRuns writes each run's folder, adds it to the tables, and keeps what the boards need.
func (s *site) writeRuns(tables *dataTables) error {
	var errs []error
	// A batch joins the tables while the next is written.
	var adding errgroup.Group
	for batch := range slices.Chunk(s.index.runs, runsAtOnce) {
		if err := s.Context.Err(); err != nil {
			return errors.Join(err, adding.Wait())
		}
		rows := make([]runRows, len(batch))
		boardRuns := make([]*board.Digest, len(batch))
		err := inParallel(len(batch), func(i int) (err error) {
			rows[i], boardRuns[i], err = s.writeRun(batch[i])
			return err
		})
		if adding.Wait() == nil && err == nil {
			adding.Go(func() error { return tables.addRuns(rows) })
		}
		s.runs = append(s.runs, boardRuns...)
		errs = append(errs, err)
	}
	return errors.Join(append(errs, adding.Wait())...)
}

// writeRun reads the rest of a run of the index, and writes its folder.
func (s *site) writeRun(indexed results.Stored) (runRows, *board.Digest, error) {
	stored, err := results.ReadRest(indexed.Dir, indexed.Run)
	if err != nil {
		return runRows{}, nil, err
	}
	if err := stored.Verify(s.copiedTables()...); err != nil {
		return runRows{}, nil, err
	}
	terms := s.Terms(stored.Run)
	c := card.Of(stored, terms, engine.About(stored.Run))
	c.Machine = s.fitOf(stored, c.Judged).Machine
	downloads, err := s.writeRunDownloads(c, stored.Dir)
	if err != nil {
		return runRows{}, nil, err
	}

	boardRun := board.NewDigest(c)
	rows := newRunRows(c, boardRun, judge.Levels(stored, terms))
	rows.downloads = downloads
	cardErr := s.writeCard(c.WithStandIns(stored, terms), downloads)
	comparedErr := s.writeCompared(c, boardRun)
	return rows, boardRun, errors.Join(cardErr, comparedErr)
}

// A download is a published file, as the manifest lists it.
type download struct {
	// URL is from the site's top, unless the file is hosted elsewhere.
	URL    string `json:"url"`
	Bytes  *int   `json:"bytes"`
	SHA256 string `json:"sha256"`
	Name   string `json:"-"`
	// Href is the link from the run's own card.
	Href string `json:"-"`
}

// These are published beside run.parquet. Replies are left out, since they are private.
var (
	smallTables = []string{results.LevelsFile, results.ScoresFile}
	rawTables   = []string{results.RequestsFile, results.GapsFile, results.TelemetryFile, results.SamplesFile}
)

// hasRows is false for a table that the run has only as an empty file.
func hasRows(c card.Card, table string) bool {
	if slices.Contains(rawTables, table) && c.Run.Source == results.Imported {
		return false
	}
	switch table {
	case results.ScoresFile, results.SamplesFile:
		return len(c.Scores) > 0
	case results.LevelsFile, results.RequestsFile, results.GapsFile, results.TelemetryFile:
		return len(c.Measured()) > 0
	}
	return true
}

// copiedTables leaves out the raw tables where they are hosted elsewhere.
func (s *site) copiedTables() []string {
	if s.RawURL != "" {
		return smallTables
	}
	return slices.Concat(smallTables, rawTables)
}

func (s *site) writeDownload(folder, name string, content filler) (download, error) {
	checksum := sha256.New()
	size, err := s.out.fill(folder+name, func(w io.Writer) error { return content(io.MultiWriter(w, checksum)) })
	file := download{
		URL:    folder + name,
		Bytes:  &size,
		SHA256: hex.EncodeToString(checksum.Sum(nil)),
		Name:   name,
		Href:   name,
	}
	return file, err
}

func (s *site) writeRunDownloads(c card.Card, dir string) ([]download, error) {
	encoded, err := c.MarshalJSON()
	if err != nil {
		return nil, err
	}
	folder := runFolder(c.Run)
	cardFile, err := s.writeDownload(folder, "card.json", piecesOf(encoded, []byte("\n")))
	downloads := []download{cardFile}
	errs := []error{err}

	copied := append([]string{results.RunFile}, s.copiedTables()...)
	for _, name := range copied {
		data, err := readInside(dir, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			errs = append(errs, err)
			continue
		}
		file, err := s.writeDownload(folder, name, piecesOf(data))
		downloads = append(downloads, file)
		errs = append(errs, err)
	}
	if s.RawURL != "" {
		downloads = append(downloads, s.hostedDownloads(c.Run)...)
	}
	return downloads, errors.Join(errs...)
}

// hostedDownloads links a run's raw tables at RawURL.
func (s *site) hostedDownloads(run results.Run) []download {
	var downloads []download
	for _, name := range rawTables {
		if checksum, listed := run.Checksums[name]; listed {
			address := s.RawURL + run.RunID + "/" + name
			downloads = append(downloads, download{URL: address, SHA256: checksum, Name: name, Href: address})
		}
	}
	return downloads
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
