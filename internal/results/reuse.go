package results

// LeftOut is the part of a trace, or of conversations, that was too long for the server's context.
type LeftOut struct {
	LeftOutRequests   *int     `json:"left_out_requests" doc:"A file's requests that were not sent, as they do not fit the context."`
	LeftOutShare      *float64 `json:"left_out_share" unit:"share" doc:"The share of the workload's requests that do not fit."`
	LeftOutTokenShare *float64 `json:"left_out_token_share" unit:"share" doc:"The share of its tokens that those hold."`
}

// WithLeftOut adds what a class of a mix leaves out, by that class's share.
func (l LeftOut) WithLeftOut(class LeftOut, share float64) LeftOut {
	if class.LeftOutShare == nil {
		return l
	}
	return LeftOut{
		LeftOutShare:      new(OrZero(l.LeftOutShare) + share*OrZero(class.LeftOutShare)),
		LeftOutTokenShare: new(OrZero(l.LeftOutTokenShare) + share*OrZero(class.LeftOutTokenShare)),
	}
}

// Reuse holds the figures that only conversations and traces have. A replay has the first two.
type Reuse struct {
	CachedShare     *float64 `json:"cached_share" label:"Cached" unit:"share" better:"higher" doc:"The share of prompt tokens that the server found in its cache: by its count for each request, or else by its metrics."`
	IdealShare      *float64 `json:"ideal_share" label:"Ideal" unit:"share" doc:"The share that a cache of unlimited size would hold. It is worked out, and not measured."`
	IdealLeastShare *float64 `json:"ideal_least_share" unit:"share" doc:"The same, for a cache that keeps prompts and not replies."`
	MissShare       *float64 `json:"miss_share" unit:"share" better:"lower" doc:"Of the requests whose history could be cached, the share for which over half of it was not."`
	ComputedTokS    *float64 `json:"computed_tok_s" unit:"tok/s" doc:"The part of input_tok_s that was not cached."`
	WorkingSet      *float64 `json:"working_set_tokens" unit:"tokens" doc:"Tokens that all users' conversations hold at once or, for a trace, all the distinct tokens sent."`

	PauseMeanS        *float64 `json:"pause_mean_s" label:"Pause" unit:"s" doc:"The mean pause before the window's turns."`
	ConversationMeanS *float64 `json:"conversation_mean_s" unit:"s" doc:"A conversation's time without its pauses: the mean request's time, times the requests for each that began."`
	Finished          *int     `json:"conversations_finished" merge:"sum" doc:"Conversations whose last turn was served."`
	Abandoned         *int     `json:"conversations_failed" merge:"sum" better:"lower" doc:"Conversations that a failed turn ended."`
	Cut               *int     `json:"conversations_cut" merge:"sum" doc:"Conversations still going when the level ended. With the two before, it adds up to all that began."`
	MadeUpReplies     *int     `json:"made_up_replies" merge:"sum" doc:"Replies that had no text, so that other text stands for them in the history."`
	MixDrift          *float64 `json:"mix_drift" unit:"share" better:"lower" doc:"How far the mean prompt, or the cached share, differs between the window's halves."`

	ByTurn []TurnGroup `json:"by_turn" doc:"Figures for turn 1, turn 2, and then ranges that double, as a JSON list."`
}

// A TurnGroup sums up the requests of some turn numbers.
type TurnGroup struct {
	From        int      `json:"from" label:"Turn" doc:"The first turn of the group."`
	To          int      `json:"to" doc:"Its last."`
	Requests    int      `json:"requests" label:"Requests" doc:"Requests served in the window."`
	InputTokens *float64 `json:"input_tokens_mean" label:"Context" unit:"tokens" doc:"Their mean prompt."`
	CachedShare *float64 `json:"cached_share" label:"Cached" unit:"share" doc:"The share that the server found in its cache."`
	IdealShare  *float64 `json:"ideal_share" label:"Ideal" unit:"share" doc:"The share that a cache of unlimited size would hold."`
	TTFTMedian  *float64 `json:"ttft_p50_ms" label:"TTFT median" unit:"ms" doc:"The median wait for the first token."`
	TTFTP99     *float64 `json:"ttft_p99_ms" label:"TTFT p99" unit:"ms" doc:"Its 99th percentile."`
}
