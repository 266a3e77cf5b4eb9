package collect

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"infercard/internal/sim"
)

// roundRobin spreads requests over replicas of two slots. Pages come from the first, or from each in turn.
func roundRobin(count int, rotatesPages bool) http.HandlerFunc {
	var replicas []*sim.Server
	for range count {
		replicas = append(replicas, sim.New(sim.Config{TTFT: 50 * ms, ITL: 30 * ms, Slots: 2, KVTokens: 4096}))
	}
	var turn atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		replica := replicas[0]
		if r.Method == http.MethodPost || rotatesPages {
			replica = replicas[int(turn.Add(1))%count]
		}
		replica.ServeHTTP(w, r)
	}
}

func TestOneReplicasPageGivesNoFinding(t *testing.T) {
	for _, c := range []struct {
		replicas     int
		rotatesPages bool
		users        string
	}{
		{4, false, "[4, 32]"},
		{4, true, "[4, 32]"},
		{2, false, "[1, 4, 9]"},
		{1, false, "[1, 32]"},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, roundRobin(c.replicas, c.rotatesPages))
			p := f.collect(`profiles = "chat-32-16"; slo = { ttft_p99 = "500ms" }; users = ` + c.users).Explained[0]
			isPart := c.replicas > 1
			saysPart := strings.Contains(p.Answer.Advice, "only part of the load")
			if p.Answer.Cause != "queueing" || len(p.Findings) != 1 || saysPart != isPart {
				t.Errorf("%+v: got %+v", c, p.Diagnosis)
			}
			if light := p.Levels[0]; isPart && (light.KVUseClimb != nil || light.CacheHitRate != nil) {
				t.Errorf("%+v: a part gave %+v", c, light.Readings)
			}
			t.Log(p.Diagnosis)
		})
	}
}
