package modelled

import (
	"math/rand/v2"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// searched is one person's measurement, with noise and arrivals of its own.
func searched(server Server, arrivals string, repeats int, seed uint64) judge.Entry {
	bench := Bench{Server: server, Random: rand.New(rand.NewPCG(seed, 2)), Seed: seed}
	profile := ProfileOf(arrivals, promptTokens, replyTokens)
	profile.Repeats = repeats
	return judge.Entry{Levels: bench.Search(profile).Best.Points(), Complete: true}
}

// replicate counts each verdict, by how many times slower the second server is.
func replicate(arrivals string, repeats, servers int, noise float64) map[float64]map[string]int {
	counts := map[float64]map[string]int{1: {}, 1.2: {}, 2: {}}
	view := judge.View{Limits: slo.Default().Milliseconds()}
	for seed := range servers {
		server, _ := seededServer(seed, 100)
		server.Noise, server.Stall = noise, Stall{}
		first := searched(server, arrivals, repeats, uint64(2*seed))
		for times, verdicts := range counts {
			other := server
			other.Engine = server.Slowed(times)
			second := searched(other, arrivals, repeats, uint64(2*seed+1))
			verdicts[judge.AgreementOf(first, second, view, results.LoadKindOf(arrivals)).Verdict]++
		}
	}
	return counts
}

func BenchmarkReplications(b *testing.B) {
	for _, noise := range []float64{0.02, 0.04} {
		for _, repeats := range []int{1, 3} {
			b.Logf("users, %v noise, %d repeats: %v", noise, repeats, replicate(results.Closed, repeats, 200, noise))
		}
	}
	for _, arrivals := range []string{results.Poisson, results.Paused} {
		b.Logf("%s, 0.02 noise: %v", arrivals, replicate(arrivals, 1, 30, 0.02))
	}
}

func TestReplicationsAreJudgedAgainstTheTruth(t *testing.T) {
	const servers = 40
	counts := replicate(results.Closed, 1, servers, 0.02)
	equal, slower, half := counts[1], counts[1.2], counts[2]
	flattered := slower[judge.Agrees] + half[judge.Agrees]
	wronged := equal[judge.Disagrees]
	isSharp := equal[judge.Agrees] >= 37 && slower[judge.Disagrees] >= 32 && half[judge.Disagrees] == servers
	if !isSharp || flattered+wronged > 0 {
		t.Errorf("of %d: %v", servers, counts)
	}
}
