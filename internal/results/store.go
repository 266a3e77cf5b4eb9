package results

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A Store is a run that is open for writing. It is not safe for concurrent use.
//
// Parquet cannot be appended to, so work goes to the journal first, and Save
// rebuilds the tables, run.parquet last. Replaying the journal over tables that
// already hold part of it changes nothing, so a crash at any point loses no work.
type Store struct {
	Stored
	Raw
	// Redactor may be nil where no text comes from a server or a program.
	Redactor Redactor

	journal  *journal
	sampleAt map[question]int
	replyAt  map[question]int
}

type question struct{ task, key string }

const maxSlugLength = 60

var notSlug = regexp.MustCompile(`[^a-z0-9]+`)

// Slug reduces any name to a short one that is safe in a path or a URL.
func Slug(name string) string {
	slug := notSlug.ReplaceAllString(strings.ToLower(name), "-")
	slug = slug[:min(len(slug), maxSlugLength)]
	slug = strings.Trim(slug, "-")
	if slug == "" {
		return "x"
	}
	return slug
}

// Create starts a new run under root, and gives it an id.
func Create(root string, run Run, now time.Time) (*Store, error) {
	suffix := strings.ToLower(rand.Text()[:6])
	run.RunID = now.UTC().Format("20060102T150405Z") + "_" + Slug(nameOf(run)) + "_" + suffix
	run.FormatVersion = FormatVersion
	run.StartedAt = now.UTC().Format(TimeLayout)
	dir := filepath.Join(root, run.RunID)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	journal, err := lockJournal(dir)
	if err != nil {
		return nil, err
	}
	store := &Store{Stored: Stored{Dir: dir, Run: run}, Raw: Raw{Replies: map[string][]Reply{}}, journal: journal}
	store.indexAnswers()
	if err := store.Save(); err != nil {
		return nil, errors.Join(err, store.Discard())
	}
	return store, nil
}

// nameOf is the run's pair, or else its model, precision and hardware.
func nameOf(run Run) string {
	if run.Pair != "" {
		return run.Pair
	}
	name := path.Base(run.Model)
	namesPrecision := strings.Contains("-"+Slug(name)+"-", "-"+Slug(run.Precision)+"-")
	if !namesPrecision {
		name += "-" + run.Precision
	}
	return name + "-" + run.Hardware
}

// TimeLayout is RFC 3339 at a fixed width, so that times sort as text.
const TimeLayout = "2006-01-02T15:04:05.000Z"

// Open continues a run, with whatever a crash left in its journal.
func Open(dir string) (*Store, error) {
	journal, err := lockJournal(dir)
	if err != nil {
		return nil, err
	}
	store := &Store{journal: journal}
	if err := store.restore(dir); err != nil {
		return nil, errors.Join(err, journal.abandon())
	}
	leftovers, _ := fs.Glob(os.DirFS(dir), ".*.parquet*") // temporary files of a killed Save
	for _, name := range leftovers {
		err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
	}
	return store, err
}

// restore reads the tables, and then the journal over them.
func (s *Store) restore(dir string) (err error) {
	s.Stored, err = Read(dir)
	if err != nil {
		return err
	}
	s.Raw, err = s.ReadRaw()
	if err != nil {
		return err
	}
	// A changed file must not be saved again under a fresh checksum. Read has verified the others.
	if err := s.Verify(s.repliesFiles()...); err != nil {
		return err
	}
	s.indexAnswers()
	return s.journal.replay(s.putLevel, s.putAnswer)
}

func (s *Store) indexAnswers() {
	s.sampleAt = map[question]int{}
	s.replyAt = map[question]int{}
	for i, sample := range s.Samples {
		s.sampleAt[question{sample.Task, sample.Key()}] = i
	}
	for task, replies := range s.Replies {
		for i, reply := range replies {
			s.replyAt[question{task, reply.Key()}] = i
		}
	}
}

// AddLevel names a finished level and makes it durable.
func (s *Store) AddLevel(m Measurement) error {
	runID := s.Run.RunID
	levelID := fmt.Sprintf("%s/%03d", runID, len(s.Levels)+1)
	m.Level.RunID, m.Level.LevelID = runID, levelID
	m.Requests = m.Requests.Edited(func(r *Request) {
		r.RunID, r.LevelID = runID, levelID
		s.redactMessage(&r.Error)
	})
	for i := range m.Level.Classes {
		redactRow(s.Redactor, &m.Level.Classes[i])
	}
	redactRow(s.Redactor, &m.Level)
	err := s.journal.commit(func(add func(entry)) {
		for request := range m.Requests.All {
			add(entry{Request: &request})
		}
		for i := range m.Gaps {
			m.Gaps[i].RunID, m.Gaps[i].LevelID = runID, levelID
			add(entry{Gap: &m.Gaps[i]})
		}
		for i := range m.Telemetry {
			m.Telemetry[i].RunID, m.Telemetry[i].LevelID = runID, levelID
			add(entry{Telemetry: &m.Telemetry[i]})
		}
		add(entry{Level: &m.Level})
	})
	if err == nil {
		s.putLevel(m)
	}
	return err
}

// putLevel replaces any rows of the same level, so that replaying the journal adds nothing twice.
func (s *Store) putLevel(m Measurement) {
	id := m.Level.LevelID
	s.Levels = slices.DeleteFunc(s.Levels, func(l Level) bool { return l.LevelID == id })
	s.Levels = append(s.Levels, m.Level)
	s.Requests.replaceLevel(id, m.Requests)
	s.Gaps = slices.DeleteFunc(s.Gaps, func(g Gap) bool { return g.LevelID == id })
	s.Gaps = append(s.Gaps, m.Gaps...)
	s.Telemetry = slices.DeleteFunc(s.Telemetry, func(t Telemetry) bool { return t.LevelID == id })
	s.Telemetry = append(s.Telemetry, m.Telemetry...)
}

// AddAnswers makes answers durable. Each replaces any earlier one to the same question.
func (s *Store) AddAnswers(answers ...Answer) error {
	for i := range answers {
		redactRow(s.Redactor, &answers[i].Sample)
		if reply := answers[i].Reply; reply != nil {
			redactRow(s.Redactor, reply)
		}
	}
	err := s.journal.commit(func(add func(entry)) {
		for _, a := range answers {
			add(entry{Answer: &a})
		}
	})
	if err != nil {
		return err
	}
	for _, a := range answers {
		s.putAnswer(a)
	}
	return nil
}

func (s *Store) putAnswer(a Answer) {
	q := question{a.Sample.Task, a.Sample.Key()}
	a.Sample.RunID = s.Run.RunID
	s.Samples = upsert(s.Samples, s.sampleAt, q, a.Sample)
	if a.Reply != nil {
		a.Reply.RunID = s.Run.RunID
		s.Replies[q.task] = upsert(s.Replies[q.task], s.replyAt, q, *a.Reply)
	}
}

func upsert[Row any](rows []Row, at map[question]int, q question, row Row) []Row {
	if i, ok := at[q]; ok {
		rows[i] = row
		return rows
	}
	at[q] = len(rows)
	return append(rows, row)
}

// Answer returns what is stored under an AnswerKey.
func (s *Store) Answer(task, key string) (a Answer, found bool) {
	i, found := s.sampleAt[question{task, key}]
	if !found {
		return a, false
	}
	a.Sample = s.Samples[i]
	if i, ok := s.replyAt[question{task, key}]; ok {
		a.Reply = new(s.Replies[task][i])
	}
	return a, true
}

// DropGradedReplies keeps of a task's replies only those that still wait for a verdict. It lasts from the next Save.
func (s *Store) DropGradedReplies(task string) {
	s.Replies[task] = slices.DeleteFunc(s.Replies[task], func(reply Reply) bool {
		return s.Samples[s.sampleAt[question{task, reply.Key()}]].Outcome != RequestFailed
	})
	if len(s.Replies[task]) == 0 && !exists(s.Dir, repliesFile(task)) { // a file must be written over
		delete(s.Replies, task)
	}
	s.indexAnswers()
}

// SetScores replaces a task's scores. They follow from the answers, so they skip the journal.
func (s *Store) SetScores(task string, scores []Score) {
	s.Scores = slices.DeleteFunc(s.Scores, func(old Score) bool { return old.Task == task })
	for _, score := range scores {
		score.RunID = s.Run.RunID
		redactRow(s.Redactor, &score)
		s.Scores = append(s.Scores, score)
	}
}

// Close saves the run and releases it. If saving fails, the journal stays.
func (s *Store) Close() error {
	err := s.Save()
	if err == nil {
		err = os.Remove(s.journal.file.Name())
	}
	return errors.Join(err, s.journal.file.Close())
}

// Empty reports whether the run holds no level and no answer.
func (s *Store) Empty() bool { return len(s.Levels)+len(s.Samples)+len(s.Scores) == 0 }

// Discard removes an empty run.
func (s *Store) Discard() error { return errors.Join(os.RemoveAll(s.Dir), s.journal.file.Close()) }
