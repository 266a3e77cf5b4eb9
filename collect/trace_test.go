package collect

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"infercard/internal/results"
	"infercard/internal/sim"
)

// hashedRows has a row every 1.5 s. All begin alike, and each goes on from the one three before.
func hashedRows(rows int) (text string, input, output int) {
	for i := range rows {
		ids := fmt.Sprintf("[0, %d, %d]", 100+i%3, 200+i)
		const row = `{"timestamp": %d, "input_length": %d, "output_length": %d, "hash_ids": %s}` + "\n"
		text += fmt.Sprintf(row, 1500*i, 1100+i, 2+i%5, ids)
		input += 1100 + i
		output += 2 + i%5
	}
	return text, input, output
}

func TestATraceKeepsItsTimesLengthsAndPrefixesAtEverySpeed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(healthy))
		rows, input, output := hashedRows(41)
		write(t, filepath.Join(f.options.Cache, "day.jsonl"), rows)
		const settings = `profiles = "day"; users = 3; [profile.day]; trace = "day.jsonl"; speeds = [0.5, 1, 4]`
		c := f.collect(settings)
		for _, level := range c.Explained[0].Levels {
			var sent []results.Request
			in, out := 0, 0
			for r := range f.raw().Requests.All {
				if r.LevelID != level.LevelID {
					continue
				}
				sent = append(sent, r)
				in += *r.InputTokens
				out += *r.OutputTokens
				// The template takes its tokens out of the first block, and the simulator does not cache them.
				// Its blocks are of words, and the first word is two tokens.
				want := max(0, *r.IdealTokens-sim.TemplateTokens) / 16 * 16
				if *r.CachedTokens != want+min(1, want) {
					t.Errorf("speed %v: %d tokens were cached, want %d", *level.Speed, *r.CachedTokens, want)
				}
			}
			span := float64(sent[len(sent)-1].SentUS - sent[0].SentUS)
			if in != input || out != output || span != 60e6 / *level.Speed || len(level.Warnings) > 0 {
				t.Errorf("speed %v: %d in and %d out over %v µs, with %v", *level.Speed, in, out, span, level.Warnings)
			}
			expect(t, level, map[string]float64{"ideal_share": float64(2*512+38*1024) / float64(input), "requests": 41})
		}
		if headline := c.Explained[0].Headlines()[0]; headline.Value != "holds ≥ 4 times this traffic" {
			t.Error(headline)
		}
		f.passesCheck()
		f.collect(settings)
		if !f.said("day: already measured") {
			t.Error(f.output())
		}
	})
}

func TestTheSearchFindsATracesHighestSpeedAndCountsWhatDoesNotFit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// One slot serves a request in 0.4 s, so one a second can come 2.5 times as fast.
		f := newFixture(t, sim.New(sim.Config{TTFT: 390 * ms, ITL: 10 * ms, Slots: 1, MaxLen: 1000}))
		rows := "TIMESTAMP,ContextTokens,GeneratedTokens\n2026-01-01 10:00:00.5,5000,2\n"
		for i := range 299 {
			rows += fmt.Sprintf("2026-01-01 10:%02d:%02d,20,2\n", i/60, i%60)
		}
		write(t, filepath.Join(f.options.Cache, "azure.csv"), rows)
		p := f.collect(`profiles = "day"; [profile.day]; trace = "azure.csv"; slo = { ttft_p99 = "1s" }`).Explained[0]
		within(t, "max speed", *p.MaxSpeed, 2.5, 0.05)
		if !strings.Contains(strings.Join(p.Notes, " "), "too long for the context: 1 request (0.3%)") {
			t.Error(p.Notes)
		}
	})
}

func TestAnAgentsSubAgentsRunBesideItAndShareItsCache(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(healthy))
		write(t, filepath.Join(f.options.Cache, "agents", "one.json"), `{"block_size": 64, "requests": [
			{"t": 0, "in": 130, "out": 2, "hash_ids": [1, 2], "api_time": 1, "think_time": 0},
			{"t": 2, "type": "subagent", "requests": [
				{"t": 0, "in": 70, "out": 3, "hash_ids": [1]}, {"t": 2, "in": 200, "out": 3, "hash_ids": [1, 7, 8]}]},
			{"t": 90000, "in": 260, "out": 2, "hash_ids": [1, 2, 3, 4], "think_time": 89999}]}`)
		p := f.collect(`profiles = "a"; [profile.a]; trace = "agents"; users = 1; duration = "5m"`).Explained[0]
		pauses, ideals := map[int]int{}, map[int]int{}
		for r := range f.raw().Requests.All {
			if r.Phase == results.InWindow {
				pauses[*r.InputTokens] = *r.PauseUS / 1e6
				ideals[*r.InputTokens] = *r.IdealTokens
			}
		}
		if got := fmt.Sprint(pauses, ideals); got != "map[70:1 130:60 200:2 260:60] map[70:64 130:0 200:64 260:128]" {
			t.Errorf("pauses and ideal hits, by length: %s", got)
		}
		if p.Pause != "recorded, each at most 60s" || *p.MaxUsers != 1 {
			t.Errorf("%+v", p.Protocol)
		}
		f.passesCheck()
	})
}
