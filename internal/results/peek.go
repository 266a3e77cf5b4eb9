package results

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A Snapshot is all the work that a run held when it was read, with what was still in its journal.
type Snapshot struct {
	Stored
	// Answers are by task.
	Answers map[string][]Answer
}

// Peek reads a run as Open would find it. It never writes, and takes no lock.
func Peek(dir string) (Snapshot, error) {
	stored, err := Read(dir)
	if err != nil {
		return Snapshot{}, err
	}
	raw, err := stored.ReadRaw()
	if err != nil {
		return Snapshot{}, err
	}
	store := &Store{Stored: stored, Raw: Raw{Samples: raw.Samples, Replies: raw.Replies}}
	store.indexAnswers()
	err = store.peekAtJournal()
	if errors.Is(err, fs.ErrNotExist) {
		err = store.verify()
	}
	if err != nil {
		return Snapshot{}, err
	}

	snapshot := Snapshot{Stored: store.Stored, Answers: map[string][]Answer{}}
	for _, sample := range store.Samples {
		answer, _ := store.Answer(sample.Task, sample.ID)
		snapshot.Answers[sample.Task] = append(snapshot.Answers[sample.Task], answer)
	}
	return snapshot, nil
}

// peekAtJournal takes the levels and answers up to the first line that is not whole.
func (s *Store) peekAtJournal() error {
	file, err := os.Open(filepath.Join(s.Dir, JournalFile))
	if err != nil {
		return err
	}
	lines := json.NewDecoder(file)
	for {
		var e entry
		isWhole := lines.Decode(&e) == nil
		switch {
		case !isWhole:
			return file.Close()
		case e.Level != nil:
			s.putLevel(Measurement{Level: *e.Level})
		case e.Answer != nil:
			s.putAnswer(*e.Answer)
		}
	}
}
