package collect

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/hub"
	"infercard/internal/plan"
)

// pin makes the revision name the weights for good: a commit, or a local file's digest.
func (c *collector) pin(ctx context.Context, pair *plan.Pair) error {
	spec := &pair.Server
	if spec.File != "" {
		digest, err := digestOf(fromPlan(*pair, spec.File))
		if err != nil {
			return badinput.Errorf("file: %w; a relative path counts from the plan's folder", err)
		}
		if spec.Revision == "" {
			spec.Revision = digest
		}
		return nil
	}
	trial := *spec
	trial.Revision = "\x00"
	if _, err := os.Stat(fromPlan(*pair, spec.Repo)); err == nil || !hub.IsRepo(spec.Repo) || !strings.Contains(strings.Join(trial.Argv(), ""), "\x00") {
		return nil // a local folder, or a command that takes no revision
	}
	commit, err := c.hub.Commit(ctx, spec.Repo, spec.Revision)
	switch {
	case err == nil:
		spec.Revision = commit
	case badinput.Is(err):
		return err
	default:
		c.Progress.Line("%s: the revision is not pinned to a commit: %v", pair.Name, err)
	}
	return nil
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
