package results

// Phases of a request, by when it was sent.
const (
	WarmUp   = "warm-up"
	InWindow = "window"
	Tail     = "tail"
)

// The two outcomes of a request that are not failures.
const (
	OK        = "ok"
	Cancelled = "cancelled"
)

// Dropped is the failure of an arrival that found the backlog full.
const Dropped = "dropped"

// Request is a row of requests.parquet. Times count from the level's time zero.
type Request struct {
	RunID            string `json:"run_id" doc:"The run that the row belongs to."`
	LevelID          string `json:"level_id" doc:"The level that the row belongs to."`
	Class            string `json:"class" doc:"The request's class, in a mix."`
	Phase            string `json:"phase" doc:"warm-up, window or tail, by when the request was sent. Latency counts only window."`
	ScheduledUS      int    `json:"scheduled_us" unit:"µs" doc:"When the request was due. Latencies count from here; for users who never pause it equals sent_us."`
	SentUS           int    `json:"sent_us" unit:"µs" doc:"When it was sent."`
	FirstUS          *int   `json:"first_us" unit:"µs" doc:"When its first token arrived."`
	LastUS           *int   `json:"last_us" unit:"µs" doc:"When its last token arrived, whether or not that showed as text."`
	LastShownUS      *int   `json:"last_shown_us" unit:"µs" doc:"When its last text arrived. Null where that is last_us."`
	EndUS            int    `json:"end_us" unit:"µs" doc:"When it ended, failed or was cancelled."`
	AskedInput       *int   `json:"asked_input_tokens" unit:"tokens" doc:"The prompt's intended length."`
	AskedOutput      *int   `json:"asked_output_tokens" unit:"tokens" doc:"The output's intended length."`
	InputTokens      *int   `json:"input_tokens" unit:"tokens" doc:"The prompt's length, by the server's count."`
	OutputTokens     *int   `json:"output_tokens" unit:"tokens" doc:"The output's length, by the server's count."`
	HiddenTokens     *int   `json:"hidden_tokens" unit:"tokens" doc:"Output tokens made before the first chunk and never streamed, such as hidden reasoning. TPOT leaves them out."`
	Thought          *int   `json:"thought" doc:"1 if the model reasoned, and else null."`
	CachedTokens     *int   `json:"cached_tokens" unit:"tokens" doc:"Prompt tokens that the server found in its prefix cache."`
	CacheWriteTokens *int   `json:"cache_write_tokens" unit:"tokens" doc:"Prompt tokens that an API put in its cache, and may bill higher. Null for none."`
	DraftTokens      *int   `json:"draft_tokens" unit:"tokens" doc:"Tokens that speculative decoding drafted, where the reply says, as llama.cpp's does."`
	AcceptedTokens   *int   `json:"accepted_tokens" unit:"tokens" doc:"Those that were accepted."`
	Words            *int   `json:"words" doc:"Words, numbers and symbols that were streamed: about the fewest tokens that the stream can have held."`
	EarlyWords       *int   `json:"early_words" doc:"Those that came in the first chunk, or together with it. TPOT leaves them out."`
	Chunks           int    `json:"chunks" doc:"Chunks that carried tokens."`
	ChunksInWindow   int    `json:"chunks_in_window" doc:"Those that arrived inside the window."`
	ReadLagUS        *int   `json:"read_lag_us" unit:"µs" doc:"Mean time from a chunk's arrival, by the kernel's stamp, to its reading. Null where the chunks were timed by the clock."`
	MergedChunks     *int   `json:"merged_chunks" doc:"Chunks that piled up unread, and so share another's arrival time."`
	BunchedChunks    *int   `json:"bunched_chunks" doc:"Chunks that arrived together with the one before, as from a proxy's buffer."`
	EarlyChunks      *int   `json:"early_chunks" doc:"Those that arrived together with the first."`
	RateLimited      *int   `json:"rate_limited" doc:"1 if the request failed on a rate limit, and else null."`
	Outcome          string `json:"outcome" doc:"ok, cancelled (by the client, once the level was over), or a failure: connection, http-error, error-event, cut-stream, bad-stream, no-output, timeout or dropped."`
	Error            string `json:"error" doc:"The failure's message."`

	Conversation *int `json:"conversation" doc:"Numbers the level's conversations. A sub-agent's is one of its own."`
	Turn         *int `json:"turn" doc:"The request's place in its conversation, from 1."`
	LastTurn     *int `json:"last_turn" doc:"1 if the conversation has no later turn, and else null."`
	PauseUS      *int `json:"pause_us" unit:"µs" doc:"The time from the end of its user's last reply until it was due. Null for a user's first."`
	IdealTokens  *int `json:"ideal_tokens" unit:"tokens" doc:"Prompt tokens that a cache of unlimited size would hold."`
	IdealLeast   *int `json:"ideal_least_tokens" unit:"tokens" doc:"The same, for a cache that keeps prompts and not replies."`
	MadeUpReply  *int `json:"made_up_reply" doc:"1 if the reply had no text, so that other text stands for it in later turns."`
}

// HasFailed reports whether the request counts against the server.
func (r Request) HasFailed() bool { return r.Outcome != OK && r.Outcome != Cancelled }

// Gap is a row of gaps.parquet: one bucket of a level's inter-token times.
type Gap struct {
	RunID   string `json:"run_id" doc:"The run that the row belongs to."`
	LevelID string `json:"level_id" doc:"The level that the row belongs to."`
	Class   string `json:"class" doc:"The class of the requests, in a mix."`
	UpperUS int    `json:"upper_us" unit:"µs" doc:"The bucket's upper bound, included. A bucket is at most 1% wide."`
	Count   int    `json:"count" doc:"Gaps in the bucket, from the successful requests started in the window."`
}

// Measurement is a level with its raw rows.
type Measurement struct {
	Level     Level
	Requests  Requests
	Gaps      []Gap
	Telemetry []Telemetry
}
