package results

// SpeculationGauges is what a metrics page says of speculative decoding: three counters or, from SGLang, two means.
type SpeculationGauges struct {
	Drafts         *float64 `json:"drafts" doc:"Its count of speculative drafts so far."`
	DraftTokens    *float64 `json:"draft_tokens" unit:"tokens" doc:"Its count of the tokens in those."`
	AcceptedTokens *float64 `json:"accepted_tokens" unit:"tokens" doc:"Its count of those that were accepted."`
	AcceptanceRate *float64 `json:"acceptance_rate" unit:"share" doc:"Its own recent acceptance rate, where it has no counters."`
	AcceptedLength *float64 `json:"accepted_length" unit:"tokens" doc:"Its own recent mean of the tokens that a step gave."`
}

// Speculation holds a level's figures of speculative decoding.
type Speculation struct {
	Speculated     *int     `json:"speculated" merge:"sum" doc:"1 if the server drafted tokens, 0 if its counters show that it did not, and else null. Merged repeats add it up."`
	AcceptanceRate *float64 `json:"acceptance_rate" label:"Accepted" unit:"share" doc:"Speculative decoding: accepted tokens over drafted ones, in the window."`
	AcceptedLength *float64 `json:"accepted_length" label:"Tokens/draft" doc:"The tokens that a step with a draft gave: 1 + accepted tokens over drafts."`
}
