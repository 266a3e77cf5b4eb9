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

// replicate gives the share of each verdict, by how many times slower the second server is.
func replicate(arrivals string, repeats, servers int, noise float64) map[float64]map[string]float64 {
	shares := map[float64]map[string]float64{1: {}, 1.2: {}, 2: {}}
	view := judge.View{Limits: slo.Default().Milliseconds()}
	for seed := range servers {
		server, _ := seededServer(seed, 100)
		server.Noise, server.Stall = noise, Stall{}
		first := searched(server, arrivals, repeats, uint64(2*seed))
		for times, verdicts := range shares {
			other := server
			other.Engine = server.Slowed(times)
			second := searched(other, arrivals, repeats, uint64(2*seed+1))
			verdicts[judge.AgreementOf(first, second, view, results.LoadKindOf(arrivals)).Verdict] += 1 / float64(servers)
		}
	}
	return shares
}

func TestReplicationsAreJudgedAgainstTheTruth(t *testing.T) {
	for _, arrivals := range []string{results.Closed, results.Poisson, results.Paused} {
	for _, repeats := range []int{1, 3} {
	for _, noise := range []float64{0.01, 0.02, 0.04} {
		servers := 200
		if arrivals != results.Closed { servers = 30; if noise != 0.02 || repeats > 1 { continue } }
		t.Logf("%s %d %v %.3v", arrivals, repeats, noise, replicate(arrivals, repeats, servers, noise))
	}}}
}
