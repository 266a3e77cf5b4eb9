package results

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"infercard/internal/badinput"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T) *Store {
	run := Run{Setup: Setup{Model: "org/Mödel", GPUCount: new(0)}, Profiles: []ProfileNote{{Name: "chat"}}}
	s, err := Create(t.TempDir(), run, time.Now())
	must(t, err)
	return s
}

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	must(t, err)
	return s
}

// crash drops the lock as a killed process does, saving nothing.
func crash(t *testing.T, s *Store) { must(t, s.journal.file.Close()) }

func addWork(t *testing.T, s *Store, id string) {
	var requests Requests
	requests.Add(Request{SentUS: 1, Outcome: OK, FirstUS: new(0)}, Request{SentUS: 2, Error: "a\nb"})
	figures := Figures{TTFT: Latency{P99: new(0.1)}, Failures: map[string]int{"timeout": 1}}
	must(t, s.AddLevel(Measurement{
		Level:     Level{Profile: id, Users: new(4), Figures: figures},
		Requests:  requests,
		Gaps:      []Gap{{UpperUS: 100, Count: 3}},
		Telemetry: []Telemetry{{AtUS: 5, EnergyJ: new(1.5)}},
	}))
	sample := Sample{Task: "quiz", ID: id, Correct: new(false), Metrics: map[string][]bool{"m": {false}}}
	must(t, s.AddAnswers(Answer{Sample: sample, Reply: &Reply{ID: id, Response: "é"}}))
}

func isBadInputAbout(err error, text string) bool {
	return badinput.Is(err) && strings.Contains(err.Error(), text)
}

func expectSameWork(t *testing.T, got, want *Store) {
	t.Helper()
	if !reflect.DeepEqual(got.Levels, want.Levels) || !reflect.DeepEqual(got.Raw, want.Raw) {
		t.Errorf("got  %+v %+v\nwant %+v %+v", got.Levels, got.Raw, want.Levels, want.Raw)
	}
}

func TestRoundTrip(t *testing.T) {
	s := create(t)
	addWork(t, s, "a")
	addWork(t, s, "a")
	s.SetScores("quiz", []Score{{Task: "quiz", Metric: "m", Score: new(0.0)}})
	must(t, s.Close())
	if exists(s.Dir, JournalFile) || len(s.Samples) != 1 || len(s.Run.Checksums) != 7 {
		t.Errorf("want no journal, one answer and seven tables: %v, %v", s.Samples, s.Run.Checksums)
	}
	for name, want := range s.Run.Checksums {
		if data, _ := os.ReadFile(filepath.Join(s.Dir, name)); Checksum(data) != want {
			t.Errorf("%s does not match its checksum", name)
		}
	}
	again := open(t, s.Dir)
	expectSameWork(t, again, s)
	a, found := again.Answer("quiz", "a")
	if !found || a.Reply.Response != "é" || !reflect.DeepEqual(again.Stored, s.Stored) {
		t.Errorf("got %+v, %+v", a, again.Stored)
	}
	must(t, again.Close())
}

func TestTornJournalKeepsWhatIsWhole(t *testing.T) {
	s := create(t)
	addWork(t, s, "a")
	path := filepath.Join(s.Dir, JournalFile)
	whole, _ := os.ReadFile(path)
	addWork(t, s, "b")
	full, _ := os.ReadFile(path)
	crash(t, s)
	levelEnd := strings.LastIndex(string(full), `{"answer"`)
	for cut := levelEnd - 1; cut >= len(whole); cut -= 97 {
		must(t, os.WriteFile(path, full[:cut], 0o644))
		torn := open(t, s.Dir)
		if len(torn.Levels) != 1 || torn.Requests.Len() != 2 || len(torn.Samples) != 1 {
			t.Fatalf("cut at %d: got %+v", cut, torn.Raw)
		}
		addWork(t, torn, "b")
		crash(t, torn)
		resumed := open(t, s.Dir)
		expectSameWork(t, resumed, s)
		crash(t, resumed)
	}
	must(t, os.WriteFile(path, append([]byte("{oops\n"), full...), 0o644))
	_, err := Open(s.Dir)
	if !isBadInputAbout(err, JournalFile+":1") || !exists(s.Dir, JournalFile) {
		t.Errorf("a damaged journal must be named and kept: %v", err)
	}
}

func TestCrashBetweenFiles(t *testing.T) {
	files := []string{
		RequestsFile, GapsFile, TelemetryFile, "replies/quiz.parquet",
		SamplesFile, LevelsFile, ScoresFile, RunFile,
	}
	for _, name := range files {
		s := create(t)
		addWork(t, s, "a")
		must(t, s.Save())
		addWork(t, s, "b")
		path := filepath.Join(s.Dir, name)
		must(t, os.Rename(path, path+".old"))
		must(t, os.Mkdir(path, 0o755)) // so that Save stops at this file
		if s.Close() == nil {
			t.Fatalf("%s was written", name)
		}
		must(t, os.Remove(path))
		must(t, os.Rename(path+".old", path))
		must(t, os.WriteFile(filepath.Join(s.Dir, ".gaps.parquet123"), nil, 0o644))
		resumed := open(t, s.Dir)
		expectSameWork(t, resumed, s)
		crash(t, resumed)
		if exists(s.Dir, ".gaps.parquet123") {
			t.Error("a temporary file stays")
		}
	}
}

func TestSecondWriterIsRefused(t *testing.T) {
	s := create(t)
	if _, err := Open(s.Dir); !errors.Is(err, ErrLocked) {
		t.Errorf("got %v", err)
	}
	must(t, s.Close())
	must(t, open(t, s.Dir).Close())
}

func TestMissingTableIsNamed(t *testing.T) {
	s := create(t)
	must(t, s.Close())
	must(t, os.Remove(filepath.Join(s.Dir, GapsFile)))
	_, err := Open(s.Dir)
	if !isBadInputAbout(err, GapsFile) || exists(s.Dir, JournalFile) {
		t.Errorf("want the table named and no journal left: %v", err)
	}
}

func TestFind(t *testing.T) {
	s := create(t)
	must(t, s.Close())
	root := filepath.Dir(s.Dir)
	for _, name := range []string{s.Dir, s.Run.RunID, "m-del"} {
		if dir, err := Find(root, name); dir != s.Dir {
			t.Errorf("%s: got %q, %v", name, dir, err)
		}
	}
	if dir, err := Find(root, "other"); !badinput.Is(err) {
		t.Errorf("other: got %q, %v", dir, err)
	}
}
