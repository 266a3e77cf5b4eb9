package collect

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"slices"

	"infercard/internal/dataset"
	"infercard/internal/engine"
	"infercard/internal/plan"
)

// privatePaths picks the paths from a spec's names for its weights, and from any others.
func privatePaths(spec engine.Spec, others ...string) []string {
	names := append([]string{spec.Repo, spec.File, spec.ServedName}, others...)
	return slices.DeleteFunc(names, func(name string) bool { return !engine.IsPath(name) })
}

// weightsPaths says where a pair's weights lie. served is what the live server says of that.
func weightsPaths(pair plan.Pair, served string) []string {
	planned := plannedPaths(pair)
	spec := pair.Server
	// Where an engine that we launch keeps a repository's files differs from machine to machine.
	planDecides := spec.Launched && (len(planned) > 0 || len(spec.Command) == 0)
	if planDecides {
		return planned
	}
	return slices.Compact(append(planned, served))
}

// plannedPaths lists the paths that the plan gives for the weights.
func plannedPaths(pair plan.Pair) (paths []string) {
	for _, written := range []string{pair.Server.Repo, pair.Server.File} {
		if written == "" {
			continue
		}
		path := wholePath(pair, written)
		if engine.IsPath(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// wholePath adds the plan's folder to a relative path, since two plans may each have a ./final.
// A file whose SHA-256 is its revision needs none, and so may move with its plan.
func wholePath(pair plan.Pair, written string) string {
	spec := pair.Server
	path := dataset.Resolve(pair.Dir, written)
	info, err := os.Stat(path)
	if !spec.Launched || err != nil {
		return written
	}
	revisionIsDigest := spec.Revision == "" || len(spec.Revision) == 2*sha256.Size
	if written == spec.File && !info.IsDir() && revisionIsDigest {
		return written
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return written
	}
	return absolute
}
