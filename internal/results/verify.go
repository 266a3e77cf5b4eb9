package results

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"infercard/internal/badinput"
)

var (
	levelTables  = []string{RequestsFile, GapsFile, TelemetryFile, LevelsFile}
	answerTables = []string{SamplesFile, ScoresFile}
)

func (s Stored) repliesFiles() []string {
	names, _ := fs.Glob(os.DirFS(s.Dir), RepliesFolder+"/*.parquet") // the pattern is well formed
	return names
}

// Verify refuses any of the named files that is not as infercard saved it. It passes over one that is absent.
func (s Stored) Verify(names ...string) (err error) {
	if len(s.Run.Checksums) == 0 { // no table has been saved yet
		return nil
	}
	for _, name := range names {
		if exists(s.Dir, name) {
			err = errors.Join(err, s.verifyFile(name))
		}
	}
	return err
}

func (s Stored) verifyFile(name string) error {
	const changed = "%s: has changed since the run was saved; restore it, or move the run away and measure again"
	path := filepath.Join(s.Dir, name)
	refused := ""
	for {
		data, err := ReadFile(path)
		if err != nil {
			return err
		}
		checksum := Checksum(data)
		if s.vouchesFor(name, checksum) {
			return nil
		}
		// A collect may have saved the file again meanwhile, so only the same content twice is refused.
		if checksum == refused {
			return badinput.Errorf(changed, path)
		}
		refused = checksum
	}
}

// vouchesFor follows a Save, which puts a checksum in the journal, then writes the file,
// then run.parquet, and then empties the journal.
func (s Stored) vouchesFor(name, checksum string) bool {
	if s.Run.Checksums[name] == checksum || s.journalVouchesFor(name, checksum) {
		return true
	}
	latest, err := ReadRun(s.Dir)
	return err == nil && latest.Checksums[name] == checksum
}

func (s Stored) journalVouchesFor(name, checksum string) bool {
	for e := range journalEntries(s.Dir) {
		if e.Saving[name] == checksum {
			return true
		}
	}
	return s.earlierCrashExplains(name)
}

// The newest scoring rules. A stored score that names later ones is not from a release that this build knows.
const (
	newestScorerVersion = 2
	// ScorerRevision rises whenever a reply could get another verdict by the same rules.
	ScorerRevision = 2
)

// HasKnownRules reports whether some release has graded by the score's version and revision.
func (s Score) HasKnownRules() bool {
	knowsVersion := 1 <= s.ScorerVersion && s.ScorerVersion <= newestScorerVersion
	return knowsVersion && 0 <= s.ScorerRevision && s.ScorerRevision <= ScorerRevision
}

// unverifiableTasks opens no file, so that a site of many runs can ask it of each.
func (s Stored) unverifiableTasks() map[string]string {
	var reasons map[string]string
	for _, score := range s.Scores {
		if !score.Headline {
			continue
		}
		if why := s.whyUnverifiable(score); why != "" {
			if reasons == nil {
				reasons = map[string]string{}
			}
			reasons[score.Task] = why
		}
	}
	return reasons
}

// noRepliesChecksum is that of an empty file of replies, which a private task can leave behind.
var noRepliesChecksum = sync.OnceValue(func() string {
	data, _ := Encode([]Reply{}) // no rows always encode
	return Checksum(data)
})

func (s Stored) whyUnverifiable(headline Score) string {
	replies := repliesFile(headline.Task)
	checksum := s.Run.Checksums[replies]
	isThere := exists(s.Dir, replies)
	switch {
	case !headline.HasKnownRules():
		return "whose scoring rules this build does not know"
	case checksum == "" && !isThere, checksum == noRepliesChecksum():
		return "whose replies are not kept"
	case !isThere:
		return "whose replies are not there"
	case headline.IsBy("command"):
		return "which is by a program; check runs none"
	}
	return ""
}
