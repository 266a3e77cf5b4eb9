package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

const maxAnswerBytes = 16 << 20

// Commit resolves a model's branch, tag or short commit. An empty revision is main.
func (h Hub) Commit(ctx context.Context, repo, revision string) (string, error) {
	if fullCommit.MatchString(revision) {
		return revision, nil
	}
	answer, err := h.read(ctx, repo, "/api/models/"+repo+"/revision/"+url.PathEscape(cmp.Or(revision, "main")))
	if err != nil {
		return "", err
	}
	var model struct{ SHA string }
	err = json.Unmarshal(answer, &model)
	if err != nil || !fullCommit.MatchString(model.SHA) {
		return "", fmt.Errorf("the Hub gave no commit for %s", repo)
	}
	return model.SHA, nil
}

// ModelFile reads a small file of a model, such as its config.json. An empty revision is main.
func (h Hub) ModelFile(ctx context.Context, repo, revision, name string) ([]byte, error) {
	revision = cmp.Or(revision, "main")
	folder := h.sharedFolder("models", repo)
	commit := revision
	ref, err := os.ReadFile(filepath.Join(folder, "refs", revision))
	if err == nil {
		commit = strings.TrimSpace(string(ref))
	}
	cached, err := os.ReadFile(filepath.Join(folder, "snapshots", commit, name))
	if err == nil {
		return cached, nil
	}
	return h.read(ctx, repo, "/"+repo+"/resolve/"+url.PathEscape(revision)+"/"+name)
}

// read returns a small answer whole.
func (h Hub) read(ctx context.Context, page, path string) (answer []byte, err error) {
	err = h.get(ctx, page, path, func(body io.Reader, _ int64) (err error) {
		answer, err = io.ReadAll(io.LimitReader(body, maxAnswerBytes))
		return err
	})
	return answer, err
}
