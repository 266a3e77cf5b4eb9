package judge

import (
	"testing"

	"infercard/internal/results"
)

func TestHitsThatOnlyTheMetricsCountVoidAMixOfConversations(t *testing.T) {
	talk := results.Protocol{Arrivals: results.Paused, PromptSource: "random"}
	for cached, want := range map[float64]bool{0.3: false, 0.95: true} {
		level := results.Level{Users: new(4), Protocol: talk}
		level.PromptSource = results.MixSource
		level.Mix = results.MixOf([]results.Part{{Name: "chat", Share: 1, Protocol: talk}})
		level.Classes = []results.Class{{Name: "chat"}}
		level.InputTokensMean = new(1000.0)
		level.IdealShare = new(0.3)
		level.CachedShare = &cached
		if got := hasCacheHits(level); got != want {
			t.Errorf("%v cached: got %v", cached, got)
		}
	}
}
