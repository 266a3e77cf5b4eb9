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

// Snapshot is where the Hub's own clients keep what they have fetched of a model. An empty revision is main.
func (h Hub) Snapshot(repo, revision string) string {
	commit := cmp.Or(revision, "main")
	folder := h.sharedFolder("models", repo)
	ref, err := os.ReadFile(filepath.Join(folder, "refs", commit))
	if err == nil {
		commit = strings.TrimSpace(string(ref))
	}
	return filepath.Join(folder, "snapshots", commit)
}

// ModelFile reads a small file of a model, such as its config.json. An empty revision is main.
func (h Hub) ModelFile(ctx context.Context, repo, revision, name string) ([]byte, error) {
	cached, err := os.ReadFile(filepath.Join(h.Snapshot(repo, revision), name))
	if err == nil {
		return cached, nil
	}
	return h.read(ctx, repo, "/"+repo+"/resolve/"+url.PathEscape(cmp.Or(revision, "main"))+"/"+name)
}

// ModelSizes gives the bytes of each file in a model's top folder, up to the thousand that the Hub lists at once.
func (h Hub) ModelSizes(ctx context.Context, repo, revision string) (map[string]int64, error) {
	answer, err := h.read(ctx, repo, "/api/models/"+repo+"/tree/"+url.PathEscape(cmp.Or(revision, "main")))
	if err != nil {
		return nil, err
	}
	var files []struct {
		Path string
		Size int64
	}
	if json.Unmarshal(answer, &files) != nil {
		return nil, fmt.Errorf("the Hub gave no list of files for %s", repo)
	}
	sizes := map[string]int64{}
	for _, file := range files {
		sizes[file.Path] = file.Size
	}
	return sizes, nil
}

// read returns a small answer whole.
func (h Hub) read(ctx context.Context, page, path string) (answer []byte, err error) {
	err = h.get(ctx, page, path, func(body io.Reader, _ int64) (err error) {
		answer, err = io.ReadAll(io.LimitReader(body, maxAnswerBytes))
		return err
	})
	return answer, err
}
