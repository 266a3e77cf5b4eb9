package render

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"infercard/internal/judge"
	"infercard/internal/predict"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// A FitCache keeps runs' fitted models between builds. Losing it, or any file of it, costs only time.
type FitCache struct {
	Dir string
	// Build tells this program from any other, whose model may differ.
	Build string
}

// A fit is what a site needs of a run's model.
type fit struct {
	Build string
	// WhyNot says why the run cannot be trusted to predict. It then has nothing else.
	WhyNot  string
	Machine *predict.Machine
	// Grid is a predict.Grid. It stays as text, which is far smaller, and follows the rest in its file unparsed.
	Grid json.RawMessage `json:"-"`
}

// fits holds those of one build.
type fits struct {
	mu       sync.Mutex
	byRun    map[string]fit
	reported time.Time
}

// fitOf takes a run's fit from the cache, or makes it.
func (s *site) fitOf(stored results.Stored, judged judge.Judged) fit {
	if s.Fits == nil {
		return fit{WhyNot: "this site was built without predictions"}
	}
	figures := predictedFigures(judged)
	file := s.Fits.fileFor(stored, figures)
	found, err := readFit(file)
	isCached := err == nil && found.Build == s.Fits.Build
	if !isCached {
		found = newFit(judged, figures)
		found.Build = s.Fits.Build
		_ = writeFit(file, found) // the next build fits again
	}

	s.fits.mu.Lock()
	defer s.fits.mu.Unlock()
	s.fits.byRun[stored.Run.RunID] = found
	const progressEvery = 3 * time.Second
	if !isCached && time.Since(s.fits.reported) > progressEvery {
		s.fits.reported = time.Now()
		const progress = "Fitting a model to each run, for predictions: %d of %d. The next render reuses them.\n"
		fmt.Fprintf(s.Log, progress, len(s.fits.byRun), len(s.index.runs))
	}
	return found
}

func newFit(judged judge.Judged, figures []string) fit {
	model, err := predict.Fit(judged)
	if err != nil {
		return fit{WhyNot: err.Error()}
	}
	grid, _ := json.Marshal(model.Grid(figures)) // it holds finite numbers and text
	return fit{Machine: new(model.Machine()), Grid: grid}
}

// predictedFigures are the usual ones that a reader can put a limit on, and those of the run's own limits.
func predictedFigures(judged judge.Judged) []string {
	figures := slo.Default().Adjustable("chat")
	for _, p := range judged.Profiles {
		for _, limit := range p.Limits.Of("") {
			figures = append(figures, limit.Figure)
		}
	}
	slices.Sort(figures)
	return slices.Compact(figures)
}

// fileFor goes by all that a fit is made from. A later build overwrites it, so the cache does not grow.
func (c FitCache) fileFor(stored results.Stored, figures []string) string {
	source := fmt.Append(results.MarshalRow(stored.Run), figures, len(stored.Levels))
	hasLevelsChecksum := stored.Run.Status == results.Complete && stored.Run.Checksums[results.LevelsFile] != ""
	if !hasLevelsChecksum {
		levels, _ := results.ReadFile(filepath.Join(stored.Dir, results.LevelsFile)) // a run may have none
		source = append(source, levels...)
	}
	return filepath.Join(c.Dir, results.Checksum(source)+".json.gz")
}

// readFit fails on a file that is damaged or half written, as gzip has a checksum.
func readFit(file string) (found fit, err error) {
	packed, err := os.ReadFile(file)
	if err != nil {
		return found, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return found, err
	}
	data, err := io.ReadAll(reader)
	if err != nil {
		return found, err
	}
	firstLine, grid, _ := bytes.Cut(data, []byte("\n"))
	if len(grid) > 0 {
		found.Grid = bytes.Clone(grid)
	}
	err = json.Unmarshal(firstLine, &found)
	return found, err
}

func writeFit(file string, made fit) error {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	if err := json.NewEncoder(writer).Encode(made); err != nil {
		return err
	}
	if _, err := writer.Write(made.Grid); err != nil {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return os.WriteFile(file, packed.Bytes(), 0o600)
}
