package search

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"infercard/internal/plan"
	"infercard/internal/results"
)

// A calibration's lengths, where the server has the context and the speed for them.
const (
	shortPrompt, middlePrompt, longPrompt = 128, 1024, 8192
	shortestReply, longestReply           = 16, 128
	// WholeContext is that from which no length is cut.
	WholeContext = 2 * longPrompt
)

// loneRounds is how many requests a lone user sends.
const loneRounds = 3

// A crowd is users who start at once, and each send so many rounds of requests.
type crowd struct{ prompt, users, rounds int }

// The seconds that each level may take, by an estimate that errs long.
const middleSeconds, longSeconds, crowdSeconds = 8, 36, 18

// A Calibration picks the levels that pin a model of the server. Like a search, it keeps no state.
//
// One user sends short, middling and long prompts, which tell what a step and a prompt cost.
// Crowds at each length then tell what replies and their contexts add, and where slots or the cache run out.
type Calibration struct {
	plan.Profile
	results.Stored
	// Context is the most tokens that a request may have.
	Context int
}

// Next returns a profile of one level, or false when the calibration is done.
func (c Calibration) Next() (plan.Profile, bool) {
	done := c.done()
	if len(done) == 0 {
		return c.CalibrationLevel(c.Input.Mean, c.Output.Mean, 1, loneRounds), true
	}
	reply := c.replyLength(done[0])
	switch len(done) {
	case 1:
		return c.lone(done, min(middlePrompt, c.Context/2), reply, 2*shortPrompt, middleSeconds), true
	case 2:
		const spare = 32 // some servers keep a few tokens for themselves
		longest := min(longPrompt, c.Context-reply-spare)
		return c.lone(done, longest, reply, 3*promptOf(done[1])/2, longSeconds), true
	}
	short, middle, long := min(shortPrompt, c.Context/4), promptOf(done[1]), promptOf(done[2])
	crowds := []crowd{
		{short, 4, 2}, {short, 16, 2}, {short, 64, 2}, {short, 256, 2},
		{middle, 16, 2}, {middle, 64, 2},
		{long, 8, 2}, {long, 64, 1},
	}
	passed := 3 // the lone user's levels
	for _, wanted := range crowds {
		next, isWorthIt := c.crowded(done[:passed], wanted, reply)
		switch {
		case !isWorthIt:
		case passed == len(done):
			return next, true
		default:
			passed++
		}
	}
	return plan.Profile{}, false
}

// done lists the calibration's levels so far. One at which a lone user got nothing is still to do.
func (c Calibration) done() []results.Level {
	return slices.DeleteFunc(slices.Clone(c.Levels), func(l results.Level) bool {
		toldNothing := l.Load().Amount == 1 && results.OrZero(l.OutputTokS) == 0
		return !l.IsCalibration() || l.Endpoint != c.Endpoint || toldNothing
	})
}

// replyLength is what one user is sent in one or two seconds.
func (c Calibration) replyLength(first results.Level) int {
	tokens := longestReply
	for tokens > shortestReply && (float64(tokens) > 2*results.OrZero(first.OutputTokS) || tokens > c.Context/8) {
		tokens /= 2
	}
	return tokens
}

// lone halves a prompt until one user's requests fit the time.
func (c Calibration) lone(done []results.Level, prompt, reply, shortest int, seconds float64) plan.Profile {
	for prompt/2 >= shortest && loneRounds*roundSeconds(done, prompt, reply, 1) > seconds {
		prompt /= 2
	}
	requests := loneRounds
	if loneRounds*roundSeconds(done, prompt, reply, 1) > seconds {
		requests--
	}
	return c.CalibrationLevel(prompt, reply, 1, requests)
}

// crowded takes the most users that fit the time, and are not yet measured.
// On a server too slow for any, it takes one round of the fewest, unless even that is very long.
func (c Calibration) crowded(done []results.Level, wanted crowd, reply int) (next plan.Profile, isWorthIt bool) {
	prompt := wanted.prompt
	for users := wanted.users; users > 1; users /= 2 {
		level := c.CalibrationLevel(prompt, reply, users, wanted.rounds*users)
		isLevel := func(l results.Level) bool { return l.Profile == level.Name && l.Load().Amount == float64(users) }
		if slices.ContainsFunc(done, isLevel) || !c.suits(users, prompt+reply) {
			continue
		}
		round := roundSeconds(done, prompt, reply, users)
		if float64(wanted.rounds)*round <= crowdSeconds {
			return level, true
		}
		next, isWorthIt = c.CalibrationLevel(prompt, reply, users, users), round <= 3*crowdSeconds
	}
	return next, isWorthIt
}

// suits is false for users who would only lengthen a queue, or would make requests fail.
func (c Calibration) suits(users, tokens int) bool {
	slots := results.OrZero(c.Run.Slots)
	if slots == 0 {
		return true
	}
	// llama.cpp's slots may share one context without its saying so, and filling that breaks every stream.
	const leastShared = 4096
	pool := cmp.Or(results.OrZero(c.Run.KVCacheTokens), max(c.Context, leastShared))
	mayBreak := c.Run.Engine == "llama.cpp" && min(users, slots)*tokens > pool
	return users <= max(4, 2*slots) && !mayBreak
}

// roundSeconds is about the most that one request from each user takes. It counts on no gain from a larger batch.
func roundSeconds(done []results.Level, prompt, reply, users int) float64 {
	perStep := math.Inf(1)
	for _, l := range done {
		perStep = min(perStep, max(float64(users), l.Load().Amount)/results.OrZero(l.OutputTokS))
	}
	return float64(users)*readingSeconds(done, prompt) + float64(reply)*perStep
}

// readingSeconds goes by one user's next longer prompt, or else the longest.
func readingSeconds(done []results.Level, prompt int) float64 {
	var nearest results.Level
	for _, l := range done {
		if l.Load().Amount == 1 && promptOf(nearest) < prompt {
			nearest = l
		}
	}
	perToken := results.OrZero(nearest.TTFT.P50) / 1000 / float64(promptOf(nearest))
	// Attention makes each token of a longer prompt cost more. A short prompt's fixed costs already allow for some.
	const attentionFrom = 512
	growth := math.Sqrt(max(1, float64(prompt)/float64(max(attentionFrom, promptOf(nearest)))))
	return float64(prompt) * perToken * growth
}

func promptOf(l results.Level) int {
	tokens, _ := strconv.Atoi(l.Input) // a calibration's lengths are fixed
	return tokens
}
