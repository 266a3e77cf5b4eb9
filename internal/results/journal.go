package results

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"syscall"

	"infercard/internal/badinput"
)

// JournalFile holds the work that the Parquet files do not hold yet. It is also
// the run's lock, and exists only while a run is open or after a crash.
const JournalFile = "journal.jsonl"

// ErrLocked means that another process is writing the run.
var ErrLocked = errors.New("another collect is writing this run")

// An entry is one line of the journal. A level's raw rows come before the level
// itself, so rows that no level follows were cut short and are dropped.
type entry struct {
	Request   *Request   `json:"request,omitempty"`
	Gap       *Gap       `json:"gap,omitempty"`
	Telemetry *Telemetry `json:"telemetry,omitempty"`
	Level     *Level     `json:"level,omitempty"`
	Answer    *Answer    `json:"answer,omitempty"`
	// Saving gives the checksum of a file that is about to be replaced, before run.parquet can.
	Saving map[string]string `json:"saving,omitempty"`
	// NotesChecksums is the first line. It promises a Saving line for every file that is replaced.
	NotesChecksums bool `json:"notes_checksums,omitempty"`
}

// journalEntries reads a run's journal without its lock, as far as the first line that is not whole.
func journalEntries(dir string) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		data, _ := ReadFile(filepath.Join(dir, JournalFile)) // a run at rest has none
		for line := range bytes.Lines(data) {
			var e entry
			err := json.Unmarshal(line, &e)
			if err != nil || !yield(e) {
				return
			}
		}
	}
}

type journal struct {
	file *os.File
	size int64 // up to the end of the last whole level, answer or checksum
}

func lockJournal(dir string) (*journal, error) {
	path := filepath.Join(dir, JournalFile)
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	held := errors.Is(err, syscall.EWOULDBLOCK)
	removed := err == nil && !stillNamed(file, path)
	if held || removed {
		err = fmt.Errorf("%s: %w; wait for it to end, or stop it", dir, ErrLocked)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &journal{file: file}, nil
}

// stillNamed is false if the last holder removed the file between our open and our lock.
func stillNamed(file *os.File, path string) bool {
	opened, err := file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(path)
	return err == nil && os.SameFile(opened, named)
}

// replay hands over every whole level and answer, and cuts off a half-written end.
func (j *journal) replay(level func(Measurement), answer func(Answer)) error {
	reader := bufio.NewReader(j.file)
	var pending Measurement
	var offset int64
	for number := 1; ; number++ {
		line, err := reader.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return j.file.Truncate(j.size)
		}
		var e entry
		if err == nil {
			err = json.Unmarshal(line, &e)
		}
		if err != nil {
			const remedy = "delete this line and those after it to measure their work again"
			return badinput.Errorf("%s:%d: %w; %s", j.file.Name(), number, err, remedy)
		}
		offset += int64(len(line))
		switch {
		case e.Request != nil:
			pending.Requests.Add(*e.Request)
		case e.Gap != nil:
			pending.Gaps = append(pending.Gaps, *e.Gap)
		case e.Telemetry != nil:
			pending.Telemetry = append(pending.Telemetry, *e.Telemetry)
		case e.Level != nil:
			pending.Level = *e.Level
			level(pending)
			pending = Measurement{}
			j.size = offset
		case e.Answer != nil:
			answer(*e.Answer)
			j.size = offset
		case e.Saving != nil:
			j.size = offset
		}
	}
}

// commit appends all that write adds, durably, or nothing.
func (j *journal) commit(write func(add func(entry))) error {
	buffer := bufio.NewWriter(j.file)
	encoder := json.NewEncoder(buffer)
	var err error
	add := func(e entry) {
		if err == nil {
			err = encoder.Encode(e)
		}
	}
	if j.size == 0 {
		add(entry{NotesChecksums: true})
	}
	write(add)
	if err == nil {
		err = buffer.Flush()
	}
	if err == nil {
		err = j.file.Sync()
	}
	if err != nil {
		return errors.Join(err, j.file.Truncate(j.size))
	}
	j.size, err = j.file.Seek(0, io.SeekEnd)
	return err
}

// noteSaving lets a reader tell a file that a crash left ahead of run.parquet from one that was changed.
func (j *journal) noteSaving(name, checksum string) error {
	return j.commit(func(add func(entry)) { add(entry{Saving: map[string]string{name: checksum}}) })
}

func (j *journal) clear() error {
	j.size = 0
	return j.file.Truncate(0)
}

// abandon releases the lock, and leaves the file only if it holds work.
func (j *journal) abandon() error {
	info, err := j.file.Stat()
	if err == nil && info.Size() == 0 {
		err = os.Remove(j.file.Name())
	}
	return errors.Join(err, j.file.Close())
}
