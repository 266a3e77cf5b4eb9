package render_test

import (
	"html"
	"strings"
	"testing"

	"infercard/internal/results"
)

// plainText gives a page's words.
func plainText(page string) string {
	return strings.ReplaceAll(html.UnescapeString(tags.ReplaceAllString(page, " ")), " :", ":")
}

func onGPU(model, gpu string, price float64) func(*results.Stored) {
	return func(s *results.Stored) {
		s.Run.Model = model
		s.Run.Hardware = gpu
		s.Run.GPUCount = new(2)
		s.Run.PricePerHour = &price
	}
}

func TestTheFrontPageAnswersForEachModel(t *testing.T) {
	o := project(t)
	addRun(t, o, "a", 1000, onGPU("small", "L4", 3.6))
	addRun(t, o, "b", 1000, onGPU("small", "A10", 4.5))
	addRun(t, o, "c", 100, onGPU("large", "L4", 3.6))
	addRun(t, o, "d", 500, onGPU("large", "A10", 4.5))
	holds(t, plainText(build(t, o)["boards/index.html"]),
		"small: 2× L4 is the cheapest, at $1.00 for 1M output tokens, with 4 users. 2× A10 costs 25% more.",
		"large: 2× A10 is the cheapest, at $2.50 for 1M output tokens, with 4 users. 2× L4 costs 4 times as much.")
}

func TestAMarginThatSkipsARowSaysSo(t *testing.T) {
	o := project(t)
	addRun(t, o, "a", 1000, onGPU("small", "L4", 3.6))
	addRun(t, o, "b", 900, func(s *results.Stored) {
		onGPU("small", "L4", 3.6)(s)
		s.Run.Precision = "int4"
	})
	addRun(t, o, "c", 500, onGPU("small", "A10", 3.6))
	holds(t, plainText(build(t, o)["boards/index.html"]), "2 times as much. Another setup on the same hardware")
}

func TestWhenNothingMeetsTheSLOTheBatchViewRanks(t *testing.T) {
	o := project(t)
	addRun(t, o, "slow", 100, func(s *results.Stored) {
		onGPU("m", "L4", 3.6)(s)
		s.Run.Source = results.Imported
		s.Run.SLO = "ttft_p99=1ms"
		s.Levels[1].OutputTokS = new(500.0)
	})
	save(t, o.Results+"/slow/"+results.RequestsFile, "no rows")
	site := build(t, o)
	holds(t, plainText(site["boards/index.html"]), "No setup meets this SLO.", "at $2.00 for 1M output tokens")

	capacity := records(t, site["data/capacity.csv"])
	got := map[string]string{}
	for i, name := range capacity[0] {
		got[name] = capacity[1][i]
	}
	want := map[string]string{
		"max_users": "0", "first_fail": "1", "capacity_output_tok_s": "",
		"peak_output_tok_s": "500", "peak_usd_per_mtok": "2",
	}
	for name, value := range want {
		if got[name] != value {
			t.Errorf("%s is %q, want %q", name, got[name], value)
		}
	}
	if strings.Contains(site["runs/slow/index.html"], results.RequestsFile) {
		t.Error("an imported run offers raw rows")
	}
}
