package collect

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/results"
	"infercard/internal/sim"
)

const threeLevels = `profiles = "p-20-16"; users = [1, 2, 3]; duration = "2s"`

func usersOf(run results.Stored) (users []int) {
	for _, level := range run.Levels {
		users = append(users, *level.Users)
	}
	return users
}

// afterLevel acts one second into the level that follows the one named.
func (f *fixture) afterLevel(users string, act func()) {
	f.onLine = func(line string) {
		if strings.Contains(line, ", "+users+":") {
			time.AfterFunc(time.Second, act)
		}
	}
}

func TestInterruptKeepsFinishedLevels(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(healthy))
		ctx, interrupt := context.WithCancel(t.Context())
		f.afterLevel("2 users", interrupt)
		if err := f.try(ctx, threeLevels).Err; !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		before := f.runs()[0]
		if before.Run.Status != results.Unfinished || !slices.Equal(usersOf(before), []int{1, 2}) {
			t.Fatalf("%s, with users %v", before.Run.Status, usersOf(before))
		}
		f.collect(threeLevels)
		after := f.runs()
		hasAllLevels := slices.Equal(usersOf(after[0]), []int{1, 2, 3})
		if len(after) != 1 || !hasAllLevels || after[0].Levels[1].Salt != before.Levels[1].Salt {
			t.Errorf("%d runs, with users %v", len(after), usersOf(after[0]))
		}
		if _, err := os.Stat(filepath.Join(after[0].Dir, results.JournalFile)); err == nil {
			t.Error("a finished run has a journal")
		}
	})
}

func TestALevelInWhichTheServerDiedIsMeasuredAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(healthy))
		f.afterLevel("1 user", func() {
			f.server.Kill()
			time.Sleep(3 * time.Second)
			f.server.Start(sim.New(healthy))
		})
		levels := f.collect(threeLevels).Explained[0].Levels
		expect(t, levels[1], map[string]float64{
			"users":          2,
			"failed":         0,
			"failed_outside": 0,
			"repeats":        1,
			"output_tok_s":   160,
		})
		if !f.said("stopped answering") {
			t.Error("the death was not reported")
		}
	})
}

func TestADeadServerFailsTheRunAndItResumes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(healthy))
		f.afterLevel("1 user", f.server.Kill)
		err := f.try(t.Context(), threeLevels).Err
		run := f.runs()[0]
		keptFirstLevel := slices.Equal(usersOf(run), []int{1})
		if !errors.Is(err, errServerDied) || run.Run.Status != results.Failed || !keptFirstLevel {
			t.Fatalf("%v: %s, with users %v", err, run.Run.Status, usersOf(run))
		}
		f.server.Start(sim.New(healthy))
		c := f.collect(threeLevels)
		users := usersOf(f.runs()[0])
		if c.Run.Status != results.Complete || c.Run.Error != "" || !slices.Equal(users, []int{1, 2, 3}) {
			t.Errorf("%s (%s), with users %v", c.Run.Status, c.Run.Error, users)
		}
	})
}

func TestWhatIsReused(t *testing.T) {
	for name, c := range map[string]struct {
		change       string
		runs, levels int
	}{
		"another SLO and price": {`duration = "1s"; slo = { e2e_p99 = "1s" }; price = 2`, 1, 1},
		"another window":        {`duration = "2s"`, 1, 2},
		"another protocol":      {`duration = "1s"; endpoint = "completions"`, 1, 2},
		"another setup":         {`duration = "1s"; precision = "fp8"`, 2, 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFixture(t, sim.New(healthy))
				f.collect(`profiles = "p-20-16"; users = 1; duration = "1s"`)
				f.collect(`profiles = "p-20-16"; users = 1; ` + c.change)
				if runs := f.runs(); len(runs) != c.runs || len(runs[0].Levels) != c.levels {
					t.Errorf("%d runs, the first with %d levels", len(runs), len(runs[0].Levels))
				}
			})
		})
	}
}

func TestTwoCollectsCannotWriteOneRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(healthy))
		f.collect(threeLevels)
		store, err := results.Open(f.runs()[0].Dir)
		if err != nil {
			t.Fatal(err)
		}
		if err := f.try(t.Context(), threeLevels).Err; !errors.Is(err, results.ErrLocked) {
			t.Errorf("got %v", err)
		}
		if err := store.Close(); err != nil {
			t.Error(err)
		}
	})
}

func TestACompleteProfileStaysUntilItsReplacementIs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(healthy))
		f.collect(`profiles = "p-20-16"; users = 1; duration = "1s"; price = 2`)
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		longer := `profiles = "p-20-16"; users = 1; duration = "9s"; price = 9`
		f.try(ctx, longer)
		if notes := f.runs()[0].Run.Profiles; len(notes) != 2 || notes[0].Status != results.Complete {
			t.Errorf("after the interrupt: %+v", notes)
		}
		c := f.collect(longer)
		if len(c.Profiles) != 1 || *c.Explained[0].Levels[0].DurationS != 9 || *c.Run.PricePerHour != 9 {
			t.Errorf("at the end: %+v", c.Run)
		}
	})
}
