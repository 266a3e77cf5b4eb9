package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/engine"
	"infercard/internal/hub"
	"infercard/internal/plan"
)

// checkPrecision holds a launch's precision to its weights, and marks those that are quantised already.
func checkPrecision(ctx context.Context, pair *plan.Pair, models hub.Hub, progress Progress) error {
	const (
		unread = "%s: cannot tell whether the weights are quantised already, so precision is taken on trust: %v"
		silent = "%s: the config.json of %s names no quantisation; check that its weights are %s"
		other  = "precision is %s, but the weights of %s are quantised already, as %s; " +
			"set precision = %[3]q, or name other weights with %[1]s.repo"
	)
	spec := &pair.Server
	readFile := checkpointReader(ctx, *pair, models)
	if spec.Precision == "" || readFile == nil {
		return spec.CheckQuantiser()
	}
	weights := cmp.Or(spec.File, spec.Repo)
	found, err := readQuantisation(readFile)
	switch {
	case err != nil:
		progress.Line(unread, pair.Name, err)
	case found == nil && spec.ExpectsQuantised():
		progress.Line(silent, pair.Name, weights, spec.Precision)
	case found == nil:
	case found.Allows(spec.Precision):
		spec.Checkpoint = true
	default:
		return badinput.Errorf(other, spec.Precision, weights, found.Precision())
	}
	return spec.CheckQuantiser()
}

type fileReader func(name string) ([]byte, error)

// checkpointReader is nil where the weights are no folder, here or on the Hub, that the server would load.
func checkpointReader(ctx context.Context, pair plan.Pair, models hub.Hub) fileReader {
	spec := pair.Server
	weights := cmp.Or(spec.File, spec.Repo)
	if weights == "" {
		return nil
	}
	folder := dataset.Resolve(pair.Dir, weights)
	_, err := os.Stat(filepath.Join(folder, "config.json"))
	if err == nil {
		return func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(folder, name)) }
	}
	_, err = os.Stat(folder)
	isLocal := spec.File != "" || err == nil
	isOnHub := !isLocal && hub.IsRepo(spec.Repo)
	if isOnHub && (spec.ConvertsWeights() || takesRevision(spec)) {
		return func(name string) ([]byte, error) { return models.ModelFile(ctx, spec.Repo, spec.Revision, name) }
	}
	return nil
}

// readQuantisation returns nil for weights that are not quantised.
func readQuantisation(readFile fileReader) (*engine.Quantisation, error) {
	for i, name := range engine.ConfigFiles() {
		file, err := readFile(name)
		isAbsent := errors.Is(err, fs.ErrNotExist) || errors.Is(err, hub.ErrNoFile) || errors.Is(err, hub.ErrOffline)
		if isAbsent && i > 0 { // only the first is in every checkpoint
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		found, err := engine.ReadQuantisation(file)
		if found != nil || err != nil {
			return found, prefixed(name, err)
		}
	}
	return nil, nil
}
