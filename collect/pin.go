package collect

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/engine"
	"infercard/internal/hub"
	"infercard/internal/plan"
)

// pinRevision makes the revision name the weights for good: a commit, or a local file's digest.
func pinRevision(ctx context.Context, pair *plan.Pair, models hub.Hub, progress Progress) error {
	spec := &pair.Server
	if spec.File != "" {
		path := dataset.Resolve(pair.Dir, spec.File)
		_, err := os.Stat(path)
		if err == nil && spec.Revision == "" {
			spec.Revision, err = digestOf(path)
		}
		if err != nil {
			return badinput.Errorf("file: %w; a relative path counts from the plan's folder", err)
		}
		return nil
	}
	_, err := os.Stat(dataset.Resolve(pair.Dir, spec.Repo))
	isLocalFolder := err == nil
	if isLocalFolder || !hub.IsRepo(spec.Repo) || !takesRevision(*spec) {
		return nil
	}
	commit, err := models.Commit(ctx, spec.Repo, spec.Revision)
	switch {
	case err == nil:
		spec.Revision = commit
	case badinput.Is(err):
		return err
	default:
		progress.Line("%s: the revision is not pinned to a commit: %v", pair.Name, err)
	}
	return nil
}

// takesRevision reports whether a revision would reach the server's command.
func takesRevision(spec engine.Spec) bool {
	const marker = "\x00"
	spec.Revision = marker
	return strings.Contains(strings.Join(spec.Argv(), ""), marker)
}

// digestOf is empty for a folder.
func digestOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.IsDir() {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
