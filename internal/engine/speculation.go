package engine

import "infercard/internal/results"

// speculation reads the counters of vLLM and llama.cpp, or SGLang's gauges, whose names begin with the prefix.
func (p Page) speculation(prefix string) results.SpeculationGauges {
	return results.SpeculationGauges{
		Drafts:         p.sum([]string{prefix + "decode_num_drafts_total"}),
		DraftTokens:    p.sum([]string{prefix + "decode_num_draft_tokens_total"}),
		AcceptedTokens: p.sum([]string{prefix + "decode_num_accepted_tokens_total"}),
		AcceptanceRate: p.meanOfActive(prefix + "accept_rate"),
		AcceptedLength: p.meanOfActive(prefix + "accept_length"),
	}
}

// meanOfActive leaves out the ranks that read 0, as they have not speculated.
func (p Page) meanOfActive(name string) *float64 {
	if len(p[name]) == 0 {
		return nil
	}
	var total, active float64
	for _, series := range p[name] {
		if series.Value > 0 {
			total += series.Value
			active++
		}
	}
	return new(total / max(1, active))
}
