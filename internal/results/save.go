package results

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

// Save rebuilds the Parquet files, each atomically, and empties the journal.
func (s *Store) Save() error {
	s.redactMessage(&s.Run.Error)
	for i := range s.Run.Profiles {
		s.redactMessage(&s.Run.Profiles[i].Reason)
	}
	if exists(s.Dir, RunFile) { // so that a crash never leaves tables without their run
		if err := s.writeTables(); err != nil {
			return err
		}
	}
	if err := s.writeRun(); err != nil {
		return err
	}
	return s.journal.clear()
}

// writeTables writes raw rows before the summaries that rest on them.
func (s *Store) writeTables() (err error) {
	if err := s.ignoreUnpublishedReplies(); err != nil {
		return err
	}
	checksums := map[string]string{}
	write := func(name string, encode func() ([]byte, error)) {
		if err == nil {
			checksums[name], err = s.writeTable(name, encode)
		}
	}
	write(RequestsFile, encoding(s.Requests.All))
	write(GapsFile, encoding(slices.Values(s.Gaps)))
	write(TelemetryFile, encoding(slices.Values(s.Telemetry)))
	for _, task := range slices.Sorted(maps.Keys(s.Replies)) {
		write(repliesFile(task), encoding(slices.Values(s.Replies[task])))
	}
	write(SamplesFile, encoding(slices.Values(s.Samples)))
	write(LevelsFile, encoding(slices.Values(s.Levels)))
	write(ScoresFile, encoding(slices.Values(s.Scores)))
	if err == nil {
		s.Run.Checksums = checksums
	}
	return err
}

func (s *Store) writeTable(name string, encode func() ([]byte, error)) (checksum string, err error) {
	data, err := encode()
	if err != nil {
		return "", err
	}
	checksum = Checksum(data)
	hasReaders := s.journal != nil // an import has none until it is whole
	if hasReaders && checksum != s.Run.Checksums[name] {
		if err := s.journal.noteSaving(name, checksum); err != nil {
			return "", err
		}
	}
	return checksum, writeFile(s.Dir, name, data)
}

func (s *Store) writeRun() error {
	data, err := Encode([]Run{s.Run})
	if err != nil {
		return err
	}
	if err := writeFile(s.Dir, RunFile, data); err != nil {
		return err
	}
	return syncDir(s.Dir)
}

func encoding[Row any](rows iter.Seq[Row]) func() ([]byte, error) {
	return func() ([]byte, error) { return encodeAll(rows) }
}

func writeFile(dir, name string, data []byte) error {
	target := filepath.Join(dir, name)
	err := os.MkdirAll(filepath.Dir(target), 0o755)
	if err == nil {
		err = renameio.WriteFile(target, data, 0o644, renameio.WithTempDir(dir))
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", target, err)
	}
	return nil
}

// Checksum is the digest that run.parquet records of a file.
func Checksum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// syncDir makes the renames durable before the journal is emptied.
func syncDir(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// Publish writes a run that has its id and no raw rows under root, whole or not
// at all. It leaves a run of that id as it is, and reports that it wrote nothing.
func Publish(root string, run Stored) (dir string, written bool, err error) {
	dir = filepath.Join(root, run.Run.RunID)
	if isRun(dir) {
		return dir, false, nil
	}
	if err := os.MkdirAll(root, 0o755); err != nil {
		return dir, false, err
	}
	run.Dir, err = os.MkdirTemp(root, ".import-")
	if err != nil {
		return dir, false, err
	}
	if err := writeThenRename(run, dir); err != nil {
		return dir, false, errors.Join(err, os.RemoveAll(run.Dir))
	}
	return dir, true, syncDir(root)
}

func writeThenRename(run Stored, target string) error {
	s := &Store{Stored: run}
	if err := s.writeTables(); err != nil {
		return err
	}
	if err := errors.Join(s.writeRun(), os.Chmod(s.Dir, 0o755)); err != nil {
		return err
	}
	return os.Rename(s.Dir, target)
}
