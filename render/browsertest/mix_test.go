package browsertest

import (
	"testing"

	"infercard/internal/results"
)

// mixedRun has a chat whose p99 TTFT is 20 ms for each user, and a digest whose is 100 ms.
func mixedRun(t *testing.T) string {
	t.Helper()
	own := results.Protocol{Endpoint: "chat", Input: "100", Output: "10", Arrivals: "closed", Start: "steady"}
	mix := results.Protocol{Endpoint: "chat", PromptSource: results.MixSource, Arrivals: "closed", Start: "steady"}
	mix.Mix = results.MixOf([]results.Part{
		{Name: "chat", Share: 0.8, Protocol: own},
		{Name: "digest", Share: 0.2, Protocol: own},
	})
	stored := results.Stored{Run: results.Run{RunID: "one", Status: results.Complete, Source: results.Imported}}
	stored.Run.Model, stored.Run.Hardware, stored.Run.PricePerHour = "m", "H100", new(2.0)
	const limits = "chat.ttft_p99=500ms,digest.ttft_p99=5s"
	stored.Run.Profiles = []results.ProfileNote{{Name: "day", Protocol: mix, SLO: limits, Status: results.Complete}}
	for _, users := range []int{10, 20, 21, 30} {
		level := results.Level{Profile: "day", Users: &users, Protocol: mix}
		level.OutputTokS = new(100 * float64(users))
		level.Classes = []results.Class{{Name: "chat"}, {Name: "digest"}}
		level.Classes[0].TTFT.P99 = new(20 * float64(users))
		level.Classes[1].TTFT.P99 = new(100 * float64(users))
		stored.Levels = append(stored.Levels, level)
	}
	dir := t.TempDir()
	_, _, err := results.Publish(dir, stored)
	must(t, err)
	return dir
}

func TestAReaderChangesOneClasssLimit(t *testing.T) {
	b := newTab(startBrowser(t), t, "file://"+renderSite(t, mixedRun(t)))
	b.open("index.html")
	b.await(`document.querySelector("main").textContent.includes("for digest")`)
	b.shows("main", "on the workload day", "99 times in 100, for chat")
	b.open("boards/index.html")
	b.shows("#board", "≥ 21, < 30")
	b.set("slo.digest.ttft_p99", "2s")
	b.shows("#your-terms", "digest p99 TTFT ≤ 2.00 s")
	b.shows("#answer", "20 users")

	b.follow("#board tbody a", element("section .answer details"))
	b.shows("section .answer", "At 21 users, digest p99 TTFT was 2.10 s")
	checkAccessible(b, "runs/one/index.html")
}
