package judge

import (
	"fmt"
	"slices"

	"infercard/internal/results"
	"infercard/internal/slo"
)

// FewSamplesCode names the one warning that depends on the SLO.
const FewSamplesCode = "few-samples"

// UndecidedCode names the warning of a level that lies too close to a limit to call.
const UndecidedCode = "undecided"

const unaccountedCode = "unaccounted-tokens"

// A warning is a reason to doubt a level's figures. It is only a mark, unless it voids or unranks.
type warning struct {
	code, text string
	applies    func(results.Level) bool
	// voids says when the doubt can flatter a figure. The level then has no pass and no rank. A fail still stands.
	voids func(results.Level) bool
	// unranks says when it can flatter the level against others. whyUnranked then says so, of the setup.
	unranks     func(results.Level) bool
	whyUnranked string
	// retry is how collect tries to remove the doubt, if it can.
	retry Retry
}

// A Retry is a way to measure a level again.
type Retry int

// The ways to remove a doubt.
const (
	NoRetry Retry = iota
	LongerWindow
	FreshPrompts
)

func always(results.Level) bool { return true }

var warnings = []warning{
	{
		code: FewSamplesCode,
		text: fmt.Sprintf("under %d requests with a tail figure above half its limit, ", EnoughRequests) +
			"so the verdict could be noise.",
		applies: func(results.Level) bool { return false }, // the limits decide it: see Point.WarningsUnder
	},
	{
		code: "stopped",
		text: "the level was stopped once it was sure to fail, so its waits are lower bounds, " +
			"and it has no cost and no verdict under a looser SLO.",
		applies: func(l results.Level) bool { return l.Stopped != "" },
	},
	{
		code:    "short-window",
		text:    "the level only steered the search or draws the curve, so it was measured briefly.",
		applies: func(l results.Level) bool { return results.OrZero(l.Shortened) },
	},
	{
		code:    UndecidedCode,
		text:    "the search's longest window did not show whether this load passes. --thorough waits longer.",
		applies: func(l results.Level) bool { return results.OrZero(l.Undecided) },
		voids:   always,
	},
	{
		code:    "errors",
		text:    "some requests failed; latencies count only those that succeeded.",
		applies: hasFailures,
	},
	{
		code:    "failures-unknown",
		text:    "the source does not say how many requests failed, and its latencies leave those out.",
		applies: func(l results.Level) bool { return l.Failed == nil },
	},
	{
		code: "throughput-implied",
		text: "the source gives no throughput, so cost and rank rest on what its users and mean latencies imply. " +
			"The true throughput may be lower.",
		applies: func(l results.Level) bool { return impliedRate(l) > 0 },
	},
	{
		code: "rate-limited",
		text: "a rate limit refused over 1% of requests, so the level measured that limit, and has no verdict; " +
			"raise it, or measure loads below it.",
		applies: isRateLimited,
		voids:   always,
	},
	{
		code: "short-outputs",
		text: "some replies were shorter than asked for, so the load was lighter than the profile says. " +
			"Use a server that honours ignore_eos, or ask for a length that the model writes by itself.",
		applies: hasShortOutputs,
		voids:   areTooShort,
	},
	{
		code:    "long-outputs",
		text:    "the server wrote past the token limit, so the load was not the one that the profile says.",
		applies: hasLongOutputs,
		unranks: slo.OffLength,

		whyUnranked: "its replies were not of the length asked for",
	},
	{
		code: "speculated",
		text: "the server decoded speculatively on random words, which misstates its gain on real text, " +
			"so the level has no rank. Measure --profile " + results.Natural + ", or a replay of your own.",
		applies: SpeculatedOnRandomWords,
		unranks: always,

		whyUnranked: "it speculated on random words; measure the profile " + results.Natural,
	},
	{
		code: "missing-replica",
		text: "the replicas that were named served only part of the load, so the run counts too few of them, " +
			"and perhaps of their GPUs, and has no rank. Name every replica in metrics.",
		applies: func(l results.Level) bool { return len(l.ByReplica) > 0 && l.MetricsArePart() },
		unranks: always,

		whyUnranked: "more replicas served it than it counts",
	},
	{
		code: WritesLessCode,
		text: "its replies end sooner than those of the model's other setups, so it does less work, and has no rank. " +
			"Compare their sampling, thinking and chat template, or force the lengths with output.",
		applies: func(results.Level) bool { return false }, // the other entries decide it: see Entry.writesLess
	},
	{
		code: "no-usage",
		text: "the server did not count its tokens, so the replies' length is not known, " +
			"and a chunk that is timed as one token may hold several.",
		applies: lacksUsage,
	},
	{
		code: "buffered",
		text: "chunks arrived in bunches, so inter-token time is unknown, TTFT includes the wait, " +
			"and the SLO uses TPOT. A proxy is probably buffering the stream: " +
			"set proxy_buffering off in nginx, or measure the server directly.",
		applies: isBuffered,
	},
	{
		code: "hidden-tokens",
		text: "the server counted tokens that it never showed, such as hidden reasoning or special tokens. " +
			"TTFT includes those before the first text, and TPOT and E2E those after the last.",
		applies: hasHiddenTokens,
	},
	{
		code: unaccountedCode,
		text: "the streamed text is too short for the tokens that were counted or asked for, " +
			"so their pace is not known. " +
			"Turn thinking off, or have the server stream its reasoning or report reasoning_tokens and usage.",
		applies: hasUnaccountedTokens,
		voids:   always,
	},
	{
		code: "packed-chunks",
		text: "the server sent several tokens at a time, " +
			"so the SLO and tok/s/user use TPOT in place of inter-token time.",
		applies: hasPackedChunks,
	},
	{
		code: "cache-hits",
		text: "the server found more than the chat template and any shared prefix in its cache, " +
			"so TTFT is better than a new prompt would get. Stop other clients, or turn the prefix cache off.",
		applies: hasCacheHits,
		voids:   always,
		retry:   FreshPrompts,
	},
	{
		code: "not-steady",
		text: "latency or KV use was still climbing when the window closed, " +
			"so a longer one would give worse figures. Set a longer warmup or duration.",
		applies: isNotSteady,
		voids:   always,
		retry:   LongerWindow,
	},
	{
		code:    "off-share",
		text:    "the level was too short, or of too few people, to hold each class of the mix in its share.",
		applies: isOffShare,
	},
	{
		code:    "mix-drifted",
		text:    "the prompts' length or their hits differed between the halves of the window; try a longer duration.",
		applies: mixDrifted,
	},
	{
		code: "short-replay",
		text: "the replay ran out and began again, and each pass reads anew what a few of its prompts share, " +
			"so waits may be longer than in production. Replay more requests than a level sends.",
		applies: isShortReplay,
	},
	{
		code: "short-trace",
		text: "at this speed the trace lasts under ten replies, so a queue has little time to build; " +
			"replay a longer part of it.",
		applies: isShortTrace,
	},
	{
		code: "client-bound",
		text: "the client was short of CPU, so these figures are partly its own; " +
			"give it a free core, or another machine.",
		applies: isClientBound,
	},
	{
		code:    "throttled",
		text:    "a GPU was slowed by heat or a power brake in 5% or more of the readings.",
		applies: isThrottled,
	},
}

// doubts are what a level's warnings come to, under any limits.
type doubts struct {
	codes []string
	// voidedBy is the first warning that takes away the pass, or nil.
	voidedBy *warning
	// unranked says why the level has no rank, or is empty.
	unranked string
}

func doubtsOf(l results.Level) (d doubts) {
	for i, w := range warnings {
		if !w.applies(l) {
			continue
		}
		d.codes = append(d.codes, w.code)
		if w.unranks != nil && w.unranks(l) {
			d.unranked = w.whyUnranked
		}
		if w.voids != nil && w.voids(l) && d.voidedBy == nil {
			d.voidedBy = &warnings[i]
		}
	}
	return d
}

// WarningText says what a warning means.
func WarningText(code string) string {
	return warnings[slices.IndexFunc(warnings, func(w warning) bool { return w.code == code })].text
}
