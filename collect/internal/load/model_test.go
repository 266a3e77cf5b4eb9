package load

import (
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/sim/simtest"
)

// requestTime is that of six tokens: 50 ms to the first, and 10 ms to each other.
const requestTime = 100 * time.Millisecond

func sixTokens() Step {
	prompt := llm.Prompt{Text: "Hello", OutputTokens: 6}
	dialect := llm.Dialect{Model: "simulated-model"}
	return Step{Request: dialect.Request(llm.Chat, prompt), Prompt: prompt}
}

func TestEachModelSetsItsOwnWindow(t *testing.T) {
	timing := Timing{RequestTime: requestTime, Duration: new(time.Second)}
	for name, c := range map[string]struct {
		model                       Model
		startUS, endUS, inTheWindow int
	}{
		"closed": {Closed{Users: 2, Script: sixTokens, Timing: timing}, 100_000, 1_100_000, 20},
		"burst":  {Burst{Users: 2, Requests: 6, Script: sixTokens}, 0, 300_000, 6},
		"open":   {Open{Schedule{Rate: 30}, 10, sixTokens, timing}, 100_000, 1_100_000, 30},
	} {
		synctest.Test(t, func(t *testing.T) {
			server := simtest.Serve(t, sim.New(sim.Config{TTFT: 50 * time.Millisecond, ITL: 10 * time.Millisecond}))
			client := llm.NewClient(simtest.URL, "", server.Dial)
			defer client.HTTP.CloseIdleConnections()
			recorder := NewRecorder(client, time.Now(), func() { t.Errorf("%s: a request failed", name) })

			m, err := recorder.Measure(t.Context(), c.model)
			if err != nil {
				t.Fatal(err)
			}
			served := 0
			for row := range m.Requests.All {
				if row.Phase == results.InWindow && row.Outcome == results.OK {
					served++
				}
			}
			start, end := m.WindowStartUS, m.WindowEndUS
			if start != c.startUS || end != c.endUS || served != c.inTheWindow {
				t.Errorf("%s: served %d from %d to %d µs", name, served, start, end)
			}
		})
	}
}
