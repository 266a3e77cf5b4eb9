package results

// Ways to start a closed-loop level.
const (
	Steady = "steady"
	Burst  = "burst"
)

// Protocol is a resolved profile. Only levels of equal protocols are comparable.
type Protocol struct {
	Endpoint     string `json:"endpoint" doc:"chat or completions."`
	Input        string `json:"input" doc:"Prompt length asked for, in tokens, template included."`
	Output       string `json:"output" doc:"Output length asked for, in tokens."`
	PromptSource string `json:"prompt_source" doc:"Where the prompts came from: random is random one-token words."`
	Arrivals     string `json:"arrivals" doc:"closed: each user sends again as soon as it is answered."`
	Start        string `json:"start" doc:"steady (staggered users, then a window) or burst (all at once, for a set number of requests)."`
}

// Window holds the overrides of a level's length. Null means the automatic rule.
type Window struct {
	WarmupS       *float64 `json:"warmup_s" unit:"s" doc:"The warm-up that was asked for; null is automatic."`
	DurationS     *float64 `json:"duration_s" unit:"s" doc:"The window that was asked for; null is automatic."`
	BurstRequests *int     `json:"burst_requests" doc:"The size of burst that was asked for; null is automatic."`
}

// Latency summarises one kind of delay over a level.
type Latency struct {
	P50  *float64 `json:"p50_ms" label:"median" unit:"ms" better:"lower" doc:"Median."`
	P90  *float64 `json:"p90_ms" label:"p90" unit:"ms" better:"lower" doc:"90th percentile."`
	P95  *float64 `json:"p95_ms" label:"p95" unit:"ms" better:"lower" doc:"95th percentile."`
	P99  *float64 `json:"p99_ms" label:"p99" unit:"ms" better:"lower" doc:"99th percentile."`
	Mean *float64 `json:"mean_ms" label:"mean" unit:"ms" better:"lower" doc:"Mean."`
}

// Level is a row of levels.parquet: one profile at one load, measured once.
type Level struct {
	RunID   string   `json:"run_id" doc:"The run that the row belongs to."`
	LevelID string   `json:"level_id" doc:"Joins a level to its requests, gaps and telemetry."`
	Profile string   `json:"profile" label:"Profile" doc:"The profile's name."`
	Users   *int     `json:"users" label:"Users" doc:"Simultaneous requests. Each user sends again as soon as it is answered."`
	Rate    *float64 `json:"rate" label:"Offered req/s" unit:"req/s" doc:"Requests a second that an open loop was set to send."`
	Batch   *int     `json:"batch" label:"Batch" doc:"Inputs in each embedding request."`
	Repeat  int      `json:"repeat" doc:"1 for the first measurement of this load, then 2 and 3."`
	Protocol
	Window
	MethodVersion  int    `json:"method_version" doc:"Version of the measuring rules."`
	Seed           int    `json:"seed" doc:"With the salt, determines the prompts."`
	Salt           int    `json:"salt" doc:"New for each attempt at a level, so that no prompt is sent twice."`
	TemplateTokens *int   `json:"template_tokens" unit:"tokens" doc:"The shortest prompt: the chat template and one fixed word."`
	StartedAt      string `json:"started_at" doc:"The level's time zero, in UTC, as RFC 3339."`
	WindowStartUS  *int   `json:"window_start_us" unit:"µs" doc:"When the window opened, from time zero."`
	WindowEndUS    *int   `json:"window_end_us" unit:"µs" doc:"When the window closed, from time zero."`
	Figures
}

// Figures are the columns of a level that are computed from its raw rows.
type Figures struct {
	Requests         *int           `json:"requests" merge:"sum" label:"Requests" doc:"Requests started in the window, failed ones included."`
	Failed           *int           `json:"failed" merge:"sum" label:"Failed" better:"lower" doc:"Requests started in the window that failed."`
	Failures         map[string]int `json:"failures" doc:"Those failures by class, as a JSON object."`
	FailedOutside    *int           `json:"failed_outside" merge:"sum" better:"lower" doc:"Failures among the requests started before or after the window."`
	FailedFromWarmup *int           `json:"failed_from_warmup" merge:"sum" better:"lower" doc:"Those of failed_outside that were started in the warm-up and failed after the window opened. They count against the SLO."`
	FirstError       string         `json:"first_error" doc:"The first failure's message."`

	TTFT Latency `json:"ttft" label:"TTFT" doc:"Time from sending a request to its first token."`
	ITL  Latency `json:"itl" label:"Inter-token" doc:"Gap between chunks that carry tokens, pooled over requests."`
	TPOT Latency `json:"tpot" label:"TPOT" doc:"A request's mean time per output token after the first."`
	E2E  Latency `json:"e2e" label:"E2E" doc:"Time from sending a request to its last token."`

	OutputTokS   *float64 `json:"output_tok_s" label:"Output tok/s" unit:"tok/s" better:"higher" doc:"Output tokens a second that arrived in the window, over all users."`
	InputTokS    *float64 `json:"input_tok_s" label:"Input tok/s" unit:"tok/s" better:"higher" doc:"Prompt tokens a second of the requests served in the window."`
	RequestS     *float64 `json:"request_s" label:"Req/s" unit:"req/s" better:"higher" doc:"Requests served a second. One that straddles the window counts in part."`
	InFlightMean *float64 `json:"in_flight_mean" label:"In flight" doc:"Requests sent and not yet ended, averaged over the window."`

	InputTokensMean  *float64 `json:"input_tokens_mean" unit:"tokens" doc:"Mean prompt length, by the server's count."`
	OutputTokensMean *float64 `json:"output_tokens_mean" unit:"tokens" doc:"Mean output length, by the server's count."`
	CachedTokensMean *float64 `json:"cached_tokens_mean" unit:"tokens" doc:"Mean prompt tokens that the server found in its prefix cache."`
	ShortOutputs     *int     `json:"short_outputs" merge:"sum" doc:"Requests that got fewer tokens than they asked for."`
	TokensPerChunk   *float64 `json:"tokens_per_chunk" doc:"Output tokens over the chunks that carried them."`

	Watts *float64 `json:"watts" label:"Power" unit:"W" better:"lower" doc:"Mean power of the server's GPUs in the window, from their energy counters."`
}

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

// Request is a row of requests.parquet. Times count from the level's time zero.
type Request struct {
	RunID          string `json:"run_id" doc:"The run that the row belongs to."`
	LevelID        string `json:"level_id" doc:"The level that the row belongs to."`
	Phase          string `json:"phase" doc:"warm-up, window or tail, by when the request was sent. Latency counts only window."`
	ScheduledUS    int    `json:"scheduled_us" unit:"µs" doc:"When the request was due. Latencies count from here; in a closed loop it equals sent_us."`
	SentUS         int    `json:"sent_us" unit:"µs" doc:"When it was sent."`
	FirstUS        *int   `json:"first_us" unit:"µs" doc:"When its first token arrived."`
	LastUS         *int   `json:"last_us" unit:"µs" doc:"When its last token arrived."`
	EndUS          int    `json:"end_us" unit:"µs" doc:"When it ended, failed or was cancelled."`
	AskedInput     *int   `json:"asked_input_tokens" unit:"tokens" doc:"The prompt's intended length."`
	AskedOutput    *int   `json:"asked_output_tokens" unit:"tokens" doc:"The output's intended length."`
	InputTokens    *int   `json:"input_tokens" unit:"tokens" doc:"The prompt's length, by the server's count."`
	OutputTokens   *int   `json:"output_tokens" unit:"tokens" doc:"The output's length, by the server's count."`
	CachedTokens   *int   `json:"cached_tokens" unit:"tokens" doc:"Prompt tokens that the server found in its prefix cache."`
	Chunks         int    `json:"chunks" doc:"Chunks that carried tokens."`
	ChunksInWindow int    `json:"chunks_in_window" doc:"Those that arrived inside the window."`
	Outcome        string `json:"outcome" doc:"ok, cancelled (by the client, once the level was over), or a failure: connection, http-error, error-event, cut-stream, bad-stream, no-output or timeout."`
	Error          string `json:"error" doc:"The failure's message."`
}

// HasFailed reports whether the request counts against the server.
func (r Request) HasFailed() bool { return r.Outcome != OK && r.Outcome != Cancelled }

// Gap is a row of gaps.parquet: one bucket of a level's inter-token times.
type Gap struct {
	RunID   string `json:"run_id" doc:"The run that the row belongs to."`
	LevelID string `json:"level_id" doc:"The level that the row belongs to."`
	UpperUS int    `json:"upper_us" unit:"µs" doc:"The bucket's upper bound, included. A bucket is at most 1% wide."`
	Count   int    `json:"count" doc:"Gaps in the bucket, from the successful requests started in the window."`
}

// Telemetry is a row of telemetry.parquet: one reading of the GPUs or of the server.
type Telemetry struct {
	RunID   string   `json:"run_id" doc:"The run that the row belongs to."`
	LevelID string   `json:"level_id" doc:"The level that the row belongs to."`
	AtUS    int      `json:"at_us" unit:"µs" doc:"When the reading was taken, from the level's time zero."`
	EnergyJ *float64 `json:"energy_j" unit:"J" doc:"The energy counters of the server's GPUs, added up."`
}

// Measurement is a level with its raw rows.
type Measurement struct {
	Level     Level
	Requests  []Request
	Gaps      []Gap
	Telemetry []Telemetry
}
