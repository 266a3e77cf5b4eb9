package results

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// IgnoreFile keeps a run's private text out of any git repository, whatever that one ignores.
const IgnoreFile = ".gitignore"

// KeepFromGit must come before a private task's first reply, which may wait for its verdict in the journal,
// in the task's file of replies, or in a temporary copy of that.
func (s *Store) KeepFromGit(task string) error {
	text, _ := os.ReadFile(filepath.Join(s.Dir, IgnoreFile)) // most runs have none
	patterns := strings.Fields(string(text))
	for _, pattern := range []string{".*", JournalFile, repliesFile(task)} {
		if !slices.Contains(patterns, pattern) {
			patterns = append(patterns, pattern)
		}
	}
	return writeFile(s.Dir, IgnoreFile, []byte(strings.Join(patterns, "\n")+"\n"))
}

// ignoreUnpublishedReplies keeps all replies out of git for as long as the run is kept off the site.
func (s *Store) ignoreUnpublishedReplies() error {
	folder := filepath.Join(s.Dir, RepliesFolder)
	if s.Run.IsUnpublished() && len(s.Replies) > 0 {
		return writeFile(folder, IgnoreFile, []byte("*\n"))
	}
	err := os.Remove(filepath.Join(folder, IgnoreFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// IsUnpublished reports whether the run was measured with publish = false.
func (r Run) IsUnpublished() bool { return r.Publish != nil && !*r.Publish }
