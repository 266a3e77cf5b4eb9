package resume

import (
	"testing"

	"infercard/internal/plan"
	"infercard/internal/results"
)

func TestACompleteSearchStaysMeasuredWhateverLoadsItTook(t *testing.T) {
	p, err := plan.ForURL(plan.Flags{"url": "http://127.0.0.1:1"})
	if err != nil {
		t.Fatal(err)
	}
	profile := p.Pairs[0].Profiles[0]
	profile.Thorough = true // today's search would ask for 4 and 16 users
	stored := func(status string, lastPass, firstFail int) (run results.Stored) {
		note := profile.Note()
		note.Status = status
		run.Run.SetProfile(note)
		for users, ttft := range map[int]float64{1: 100, lastPass: 100, firstFail: 9000} {
			level := results.Level{Profile: note.Name, Users: &users, Protocol: note.Protocol}
			level.TTFT.P99 = &ttft
			level.ITL.P50 = new(10.0)
			run.Levels = append(run.Levels, level)
		}
		return run
	}
	if !IsMeasured(profile, stored(results.Complete, 20, 21), nil) {
		t.Error("a complete search is to be measured again")
	}
	if IsMeasured(profile, stored(results.Unfinished, 20, 21), nil) {
		t.Error("an unfinished search counts as measured")
	}
	if IsMeasured(profile, stored(results.Complete, 20, 24), nil) {
		t.Error("a list of loads passes for a search")
	}
	profile.Repeats = 2
	if IsMeasured(profile, stored(results.Complete, 20, 21), nil) {
		t.Error("more repeats leave nothing to measure")
	}
}
