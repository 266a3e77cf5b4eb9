package search

import (
	"reflect"
	"testing"
	"time"

	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/summary"
)

func profileFromFlags(t *testing.T, flags plan.Flags) plan.Profile {
	t.Helper()
	flags["url"] = "http://127.0.0.1:1"
	p, err := plan.ForURL(flags)
	if err != nil {
		t.Fatal(err)
	}
	return p.Pairs[0].Profiles[0]
}

// storedLevel is a level that passes the default SLO, with requests of this many milliseconds.
func storedLevel(profile plan.Profile, users int, e2eMS float64) results.Level {
	note := profile.Note()
	level := results.Level{
		Profile:       note.Name,
		Users:         &users,
		Protocol:      note.Protocol,
		Window:        note.Window,
		MethodVersion: summary.MethodVersion,
	}
	level.TTFT.P99 = new(100.0)
	level.ITL.P50 = new(10.0)
	level.E2E.P50 = &e2eMS
	return level
}

func TestASearchReusesOnlyLevelsOfTheSameWindow(t *testing.T) {
	profile := profileFromFlags(t, plan.Flags{"users": []any{"1", "4"}})
	shorter := profileFromFlags(t, plan.Flags{"users": []any{"1", "4"}, "duration": "1s"})
	s := Profile{Profile: profile, Stored: []results.Level{storedLevel(profile, 1, 200), storedLevel(shorter, 4, 200)}}

	next, more := s.Next()
	want := Target{Load: results.Load{Kind: results.UsersLoad, Amount: 4}, Repeat: 1}
	if !more || !reflect.DeepEqual(next, want) {
		t.Errorf("next is %+v (%v), want %+v", next, more, want)
	}
	s.Stored = append(s.Stored, storedLevel(profile, 4, 200))
	if next, more := s.Next(); more {
		t.Errorf("%+v is asked for, though all is measured", next)
	}
}

func TestARequestsTimeComesFromTheNearestLevel(t *testing.T) {
	profile := profileFromFlags(t, plan.Flags{})
	s := Profile{Profile: profile}
	if s.RequestTimeAt(results.Load{Amount: 1}, 0) != 0 {
		t.Error("a time is known with no level")
	}
	s.Stored = []results.Level{storedLevel(profile, 1, 200), storedLevel(profile, 16, 900)}
	if got := s.RequestTimeAt(results.Load{Amount: 10}, 0); got != 900*time.Millisecond {
		t.Errorf("got %v, want that of 16 users", got)
	}
}
