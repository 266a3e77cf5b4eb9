package collect

import (
	"testing"
	"time"

	"infercard/collect/internal/load"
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
	s := search{profile: profile, stored: []results.Level{storedLevel(profile, 1, 200), storedLevel(shorter, 4, 200)}}

	next, more := s.next()
	if want := (target{amount: 4, repeat: 1, whole: true}); !more || next != want {
		t.Errorf("next is %+v (%v), want %+v", next, more, want)
	}
	s.stored = append(s.stored, storedLevel(profile, 4, 200))
	if next, more := s.next(); more {
		t.Errorf("%+v is asked for, though all is measured", next)
	}
}

func TestARequestsTimeComesFromTheNearestLevel(t *testing.T) {
	profile := profileFromFlags(t, plan.Flags{})
	s := search{profile: profile}
	if load.RequestTimeAt(1, s.measured(0)) != 0 {
		t.Error("a time is known with no level")
	}
	s.stored = []results.Level{storedLevel(profile, 1, 200), storedLevel(profile, 16, 900)}
	if got := load.RequestTimeAt(10, s.measured(0)); got != 900*time.Millisecond {
		t.Errorf("got %v, want that of 16 users", got)
	}
}
