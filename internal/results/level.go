package results

import "strings"

// Ways to start a closed-loop level.
const (
	Steady = "steady"
	Burst  = "burst"
)

// How requests arrive.
const (
	Closed   = "closed"
	Poisson  = "poisson"
	Constant = "constant"
	// Paused is a closed loop whose users hold conversations, and pause between turns.
	Paused = "paused"
	// Timed is an open loop at the times of a trace.
	Timed = "timed"
)

// Embeddings is the endpoint whose levels have no output tokens.
const Embeddings = "embeddings"

// Protocol is a resolved profile. Only levels of equal protocols are comparable.
type Protocol struct {
	Endpoint     string `json:"endpoint" doc:"chat, completions or embeddings."`
	Input        string `json:"input" doc:"Prompt length asked for, in tokens, template included: 128, a uniform 10..99, or a normal N(mean,sd) with its bounds."`
	Output       string `json:"output" doc:"Output length asked for, in the same form, or recorded. Null where a replay's replies end by themselves."`
	PromptSource string `json:"prompt_source" doc:"Where the prompts came from: random is random one-token words, calibration the same in a calibration, replay:DIGEST a user's file, replay:natural-DIGEST the built-in real text, trace:DIGEST a trace, and mix those of its classes."`
	SharedPrefix int    `json:"shared_prefix" unit:"tokens" doc:"Tokens that every prompt of a level has in common, on purpose."`
	Images       string `json:"images" doc:"Generated images in each request, as WIDTHxHEIGHTxCOUNT."`
	Arrivals     string `json:"arrivals" doc:"closed: each user sends again as soon as it is answered. poisson or constant: an open loop at a set rate. paused: users pause between turns. timed: the times of a trace."`
	Start        string `json:"start" doc:"steady (staggered users, then a window) or burst (all at once, for a set number of requests)."`

	FirstInput string `json:"first_input" doc:"Tokens in a conversation's first message, in the form of input."`
	TurnInput  string `json:"turn_input" doc:"Tokens in each of its later messages."`
	Turns      string `json:"turns" doc:"Requests in a conversation, in the same form."`
	Pause      string `json:"pause" doc:"The mean of a user's exponential pauses, such as 15s, or else the rule for recorded ones."`

	Changes string `json:"request_changes" doc:"The profile's own model, and the names of its own fields and headers, with a digest of their values."`
	Mix     string `json:"mix" doc:"A mix's classes, each with its name, its share and these same columns, as a JSON list."`
}

// IsEmbedding reports whether the requests have no output tokens.
func (p Protocol) IsEmbedding() bool { return p.Endpoint == Embeddings }

// IsReplay reports whether the prompts came from a file or a dataset.
func (p Protocol) IsReplay() bool { return strings.HasPrefix(p.PromptSource, "replay") }

// RecordedLengths is the output of a replay that forces each reply to its recorded length.
const RecordedLengths = "recorded"

// Calibration names the profile that is measured to predict others, and is the prompt source of its levels.
const Calibration = "calibration"

// IsCalibration reports whether the levels are only for predicting. They have no verdict, rank or comparison.
func (p Protocol) IsCalibration() bool { return p.PromptSource == Calibration }

// Window holds the overrides of a level's length. Null means the automatic rule.
type Window struct {
	WarmupS       *float64 `json:"warmup_s" unit:"s" doc:"The warm-up that was asked for; null is automatic."`
	DurationS     *float64 `json:"duration_s" unit:"s" doc:"The window that was asked for; null is automatic."`
	BurstRequests *int     `json:"burst_requests" doc:"The size of burst that was asked for; null is automatic."`
}

// DefaultBurst is the number of requests in a burst whose size is not stated.
func DefaultBurst(users int) int { return max(50, 5*users) }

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
	Users   *int     `json:"users" label:"Users" doc:"Users, each of whom sends again as soon as it is answered or, where pause is set, after a pause."`
	Rate    *float64 `json:"rate" label:"Offered req/s" unit:"req/s" doc:"Requests a second that an open loop was set to send."`
	Speed   *float64 `json:"speed" label:"Speed" unit:"times" doc:"How many times faster than recorded a trace was replayed."`
	Batch   *int     `json:"batch" label:"Batch" doc:"Inputs in each embedding request."`
	Repeat  int      `json:"repeat" doc:"1 for the first measurement of this load, then 2 and on."`
	Protocol
	Window
	MethodVersion  int    `json:"method_version" doc:"Version of the measuring rules."`
	Seed           int    `json:"seed" doc:"With the salt, determines the prompts."`
	Salt           int    `json:"salt" doc:"New for each attempt at a level, so that no prompt is sent twice."`
	TemplateTokens *int   `json:"template_tokens" unit:"tokens" doc:"The shortest prompt: the chat template and one fixed word."`
	Sent           string `json:"sent" doc:"The fields of the level's first request, but for its model, prompt and salt, as a JSON object. Of a log's own, only the sampling."`
	ColdAfter      *int   `json:"cold_after" doc:"The requests after which a replay begins again, and reads anew beginnings that a few of its prompts share. Null where those are under a fifth of its text."`
	Replayed       string `json:"replay_changes" doc:"How a replay's requests differed from its records, with counts."`
	Refused        string `json:"refused" doc:"The fields that were renamed or left out because the server refused them, with commas between."`
	GoodputSLO     string `json:"goodput_slo" doc:"The limits that goodput_s was counted by."`
	StartedAt      string `json:"started_at" doc:"The level's time zero, in UTC, as RFC 3339."`
	WindowStartUS  *int   `json:"window_start_us" unit:"µs" doc:"When the window opened, from time zero."`
	WindowEndUS    *int   `json:"window_end_us" unit:"µs" doc:"When the window closed, from time zero."`
	Shortened      *bool  `json:"shortened" doc:"True where a search closed the window early, as the level was within every limit, and only steered."`
	Undecided      *bool  `json:"undecided" doc:"True where a search's longest window did not show on which side of a limit the level lies. It cannot pass."`
	Retry          *int   `json:"retry" doc:"1 or more where the load was measured again to remove a doubt. Only the highest retry of a load counts."`
	LeftOut
	Figures
}

// IsWhole reports whether the level was measured for all of its window.
func (l Level) IsWhole() bool { return l.Stopped == "" && !OrZero(l.Shortened) }

// Figures are the columns of a level that are computed from its raw rows.
type Figures struct {
	Requests         *int           `json:"requests" merge:"sum" label:"Requests" doc:"Requests started in the window, failed ones included."`
	Failed           *int           `json:"failed" merge:"sum" label:"Failed" better:"lower" doc:"Requests started in the window that failed."`
	Failures         map[string]int `json:"failures" doc:"Those failures by class, as a JSON object."`
	FailedOutside    *int           `json:"failed_outside" merge:"sum" better:"lower" doc:"Failures among the requests started before or after the window."`
	FailedFromWarmup *int           `json:"failed_from_warmup" merge:"sum" better:"lower" doc:"Those of failed_outside that were started in the warm-up and failed after the window opened. They count against the SLO."`
	RateLimited      *int           `json:"rate_limited" merge:"sum" better:"lower" doc:"Those of failed and failed_from_warmup that met a rate limit. Above 1% of requests, the level has no verdict."`
	CleanRepeats     *int           `json:"clean_repeats" merge:"sum" doc:"1 if no failure counts against the level, and else 0. Merged repeats add it up."`
	FirstError       string         `json:"first_error" doc:"The first failure's message."`
	Stopped          string         `json:"stopped" doc:"Why a search stopped the level: the limit that was sure to break, such as ttft_p99=2s, or failed. Its latencies are then lower bounds."`

	TTFT Latency `json:"ttft" label:"TTFT" doc:"Time from sending a request to its first token."`
	ITL  Latency `json:"itl" label:"Inter-token" doc:"Gap between chunks that carry tokens, pooled over requests. Null where they came in bunches."`
	TPOT Latency `json:"tpot" label:"TPOT" doc:"A request's mean time per output token after the first."`
	E2E  Latency `json:"e2e" label:"E2E" doc:"Time from sending a request to its last token."`

	OutputTokS   *float64 `json:"output_tok_s" label:"Output tok/s" unit:"tok/s" better:"higher" doc:"Output tokens a second that arrived in the window, over all users."`
	InputTokS    *float64 `json:"input_tok_s" label:"Input tok/s" unit:"tok/s" better:"higher" doc:"Prompt tokens a second of the requests served in the window."`
	RequestS     *float64 `json:"request_s" label:"Req/s" unit:"req/s" better:"higher" doc:"Requests served a second: output tok/s over the mean reply. Without token counts, one that straddles the window counts in part."`
	InFlightMean *float64 `json:"in_flight_mean" label:"In flight" doc:"Requests sent and not yet ended, averaged over the window."`

	InputsS *float64 `json:"inputs_s" label:"Inputs/s" unit:"req/s" better:"higher" doc:"Texts embedded a second."`

	ArrivalS      *float64 `json:"arrival_s" label:"Arrivals/s" unit:"req/s" doc:"Requests a second that an open loop scheduled in the window."`
	GoodputS      *float64 `json:"goodput_s" label:"Goodput" unit:"req/s" better:"higher" doc:"Arrivals a second that each met every limit of goodput_slo."`
	Backlog       *float64 `json:"backlog" label:"Backlog" better:"lower" doc:"An open loop's requests in flight, over the window's last third."`
	BacklogGrowth *float64 `json:"backlog_growth" better:"lower" doc:"How far that grew from the first third. It is 0 unless it grew in each, and by more than chance."`
	SendLagP99MS  *float64 `json:"send_lag_p99_ms" unit:"ms" better:"lower" doc:"How long after they were due an open loop's requests, or a conversation's, were sent, at the 99th percentile."`
	LatencyClimb  *float64 `json:"latency_climb" unit:"share" better:"lower" doc:"The share by which median TTFT or TPOT rose in each third of the window."`

	InputTokensMean      *float64 `json:"input_tokens_mean" unit:"tokens" doc:"Mean prompt length, by the server's count."`
	OutputTokensMean     *float64 `json:"output_tokens_mean" unit:"tokens" doc:"Mean output length, by the server's count."`
	OutputTokensError    *float64 `json:"output_tokens_error" unit:"tokens" doc:"The standard error of that mean, where replies end by themselves."`
	CachedTokensMean     *float64 `json:"cached_tokens_mean" unit:"tokens" doc:"Mean prompt tokens that the server found in its prefix cache."`
	CacheWriteTokensMean *float64 `json:"cache_write_tokens_mean" unit:"tokens" doc:"Mean prompt tokens that an API put in its cache. Null for none."`
	ShortOutputs         *int     `json:"short_outputs" merge:"sum" doc:"Requests that got fewer tokens than they asked for."`
	LongOutputs          *int     `json:"long_outputs" merge:"sum" doc:"Requests that got over one token more than they asked for."`
	OutputRatio          *float64 `json:"output_ratio" doc:"Output tokens over those asked for. Under 0.9 the level has no pass, and over 1.1 no rank."`
	NoUsage              *int     `json:"no_usage" merge:"sum" doc:"Requests that were served with no count of their tokens."`
	Thought              *int     `json:"thought" merge:"sum" doc:"Requests in which the model reasoned."`
	HiddenTokensMean     *float64 `json:"hidden_tokens_mean" unit:"tokens" doc:"Mean output tokens made before the first chunk and never streamed. TTFT includes their time."`
	SilentShare          *float64 `json:"silent_share" unit:"share" doc:"The share of the time from first to last token that came after the last text."`
	TokensPerChunk       *float64 `json:"tokens_per_chunk" doc:"Output tokens, less hidden ones, over the chunks that carried them."`
	BunchedShare         *float64 `json:"bunched_share" unit:"share" better:"lower" doc:"The share of gaps between chunks that were next to nothing, as behind a buffering proxy."`
	WordsPerChunk        *float64 `json:"words_per_chunk" doc:"Words, numbers and symbols in a chunk's text. Near 1, the chunks are not packed."`
	UnaccountedShare     *float64 `json:"unaccounted_share" unit:"share" better:"lower" doc:"The share of the tokens, as counted or else as asked for, that the streamed text does not show."`

	Reuse

	Readings

	Speculation

	ClientLagMS *float64 `json:"client_lag_ms" unit:"ms" better:"lower" doc:"How late the client itself woke from a short sleep, on average."`
	ReadLagMS   *float64 `json:"read_lag_ms" unit:"ms" better:"lower" doc:"Mean time from a chunk's arrival, by the kernel's stamp, to its reading. It is in no latency. Null where chunks were timed by the clock."`
	MergedShare *float64 `json:"merged_share" unit:"share" better:"lower" doc:"The share of chunks that piled up unread, and so lost their own arrival time."`

	Classes []Class `json:"classes" doc:"The same figures for each class of a mix, with its name, as a JSON list."`
}
