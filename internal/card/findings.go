package card

import (
	"cmp"
	"slices"

	"infercard/internal/engine"
	"infercard/internal/results"
)

// A Finding says why a profile stopped scaling.
type Finding struct {
	Code string `json:"code"`
	Text string `json:"text"`
}

// A rule gives a level's evidence as a sentence, or nothing.
type rule struct {
	code     string
	evidence func(scene) string
	remedy   func(scene, engine.Advice) string
}

// causes that set in at the same load are listed in this order.
var causes = []rule{
	{"kv-cache-full", kvCacheFull, func(_ scene, a engine.Advice) string {
		return "Try a larger KV cache" + aside(a.KVCache) + ", a quantised one, or fewer requests at once" + aside(a.Slots) + "."
	}},
	{"frontend-bound", frontendBound, func(scene, engine.Advice) string {
		return "Try more API server processes, and check any proxy and the CPU time spent on tokenising and images."
	}},
	{"queueing", queueing, func(s scene, a engine.Advice) string {
		if s.slotsFull() {
			return "Try more slots" + aside(a.Slots) + "."
		}
		return "Try raising the limit on requests at once" + aside(a.Slots) + " or on tokens in a step" + aside(a.Prefill) + "."
	}},
	{"prefill-bound", prefillBound, func(_ scene, a engine.Advice) string {
		return "Try more prompt tokens in a step" + aside(a.Prefill) + ", prefix caching, or more GPUs."
	}},
	{"decode-bound", decodeBound, func(_ scene, a engine.Advice) string {
		return "Try a lower precision or more GPUs, or keep each user's speed with fewer requests at once" + aside(a.Slots) + "."
	}},
}

func aside(setting string) string {
	if setting == "" {
		return ""
	}
	return " (" + setting + ")"
}

// findings quotes the lightest load at which each rule holds. The cause that set in first leads, and the symptom comes last.
func (p Profile) findings(run results.Run) (found []Finding) {
	var advice engine.Advice
	if e, err := engine.Named(run.Engine); err == nil {
		advice = e.Advice
	}
	var scenes []scene
	for _, levels := range p.Series() {
		for i, level := range levels {
			scenes = append(scenes, scene{level, levels[0], levels[max(0, i-1)], first(run.Slots), first(p.MemoryLimit)})
		}
	}
	for _, s := range scenes {
		for _, cause := range causes {
			if evidence := cause.evidence(s); evidence != "" && !slices.ContainsFunc(found, func(f Finding) bool { return f.Code == cause.code }) {
				found = append(found, Finding{cause.code, evidence + " " + cause.remedy(s, advice)})
			}
		}
	}
	// A closed loop offers no rate, so its plateau is worth a finding only where no cause is known.
	if i := slices.IndexFunc(scenes, func(s scene) bool { return saturated(s) != "" }); i >= 0 && (p.IsOpen() || len(found) == 0) {
		found = append(found, Finding{"saturated", saturated(scenes[i]) + " More load only adds delay: stay below what it completed, or add replicas."})
	}
	if len(found) > 0 || len(scenes) == 0 {
		return found
	}
	heaviest := slices.MaxFunc(scenes, func(a, b scene) int {
		return cmp.Or(results.OrZero(a.Batch)-results.OrZero(b.Batch), cmp.Compare(a.inFlight(), b.inFlight()))
	})
	if evidence := underDriven(heaviest); evidence != "" {
		return []Finding{{"under-driven", evidence + " These figures are not the server's limit: " + moreLoad(heaviest) + "."}}
	}
	return nil
}

func moreLoad(s scene) string {
	switch {
	case s.Rate != nil:
		return "try higher rates"
	case s.IsEmbedding():
		return "try more users, as a larger batch still sends no more requests at once"
	}
	return "try more users"
}

// Series splits the levels by batch size. Within each, they run from the lightest load.
func (p Profile) Series() (series [][]Level) {
	for i, level := range p.Levels {
		if i == 0 || results.OrZero(level.Batch) != results.OrZero(p.Levels[i-1].Batch) {
			series = append(series, nil)
		}
		series[len(series)-1] = append(series[len(series)-1], level)
	}
	return series
}
