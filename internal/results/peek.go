package results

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
	if err := stored.Verify(stored.repliesFiles()...); err != nil {
		return Snapshot{}, err
	}
	store := &Store{Stored: stored, Raw: Raw{Samples: raw.Samples, Replies: raw.Replies}}
	store.indexAnswers()
	store.peekAtJournal()

	snapshot := Snapshot{Stored: store.Stored, Answers: map[string][]Answer{}}
	for _, sample := range store.Samples {
		answer, _ := store.Answer(sample.Task, sample.Key())
		snapshot.Answers[sample.Task] = append(snapshot.Answers[sample.Task], answer)
	}
	return snapshot, nil
}

// peekAtJournal takes the levels and answers up to the first line that is not whole.
func (s *Store) peekAtJournal() {
	for e := range journalEntries(s.Dir) {
		switch {
		case e.Level != nil:
			s.putLevel(Measurement{Level: *e.Level})
		case e.Answer != nil:
			s.putAnswer(*e.Answer)
		}
	}
}
