package estimate

import (
	"math/rand/v2"
	"testing"

	"infercard/collect/internal/modelled"
	"infercard/collect/internal/resume"
	"infercard/collect/internal/search"
	"infercard/internal/plan"
	"infercard/internal/predict"
	"infercard/internal/results"
)

// billedRequests is the bill at a price of one dollar for a reply of 128 tokens.
func billedRequests(profile search.Profile) float64 {
	pair := plan.Pair{TokenPrice: results.TokenPrice{Input: new(0.0), Output: new(1e6 / 128)}}
	return Bill(resume.Left{Pair: pair, Profiles: []search.Profile{profile}})
}

func TestBillCoversASearchThatNeverFails(t *testing.T) {
	for _, thorough := range []bool{false, true} {
		profile := modelled.ProfileOf(results.Closed, 128, 128)
		profile.Thorough = thorough
		api := modelled.Server{Engine: predict.Engine{Floor: assumedToken.Seconds()}}
		bench := modelled.Bench{Server: api, Random: rand.New(rand.NewPCG(1, 1))}
		bench.Search(profile)
		var sent float64
		for _, level := range bench.Levels {
			sent += *level.RequestS * float64(*level.WindowEndUS) / 1e6
		}
		billed := billedRequests(profile)
		t.Logf("thorough = %v: %.0f requests billed, and %.0f sent", thorough, billed, sent)
		if billed < sent || billed > 2*sent {
			t.Error("the bill should cover what was sent, and be under twice that")
		}
	}
}

func TestBillLeavesOutWhatIsMeasured(t *testing.T) {
	profile := modelled.ProfileOf(results.Closed, 128, 128)
	api := modelled.Server{Engine: predict.Engine{Floor: assumedToken.Seconds()}}
	bench := modelled.Bench{Server: api, Random: rand.New(rand.NewPCG(1, 1))}
	bench.Search(profile)

	profile.Search = false
	profile.Users = []int{100}
	ofLighter := billedRequests(profile)
	profile.Users = []int{100, int(results.UsersLoad.Ceiling)}
	profile.Stored = bench.Levels
	if resumed := billedRequests(profile); resumed != ofLighter {
		t.Errorf("billed %g requests, where the level that is left has %g", resumed, ofLighter)
	}
}
