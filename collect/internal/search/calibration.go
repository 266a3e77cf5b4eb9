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

// How many requests a user sends, alone and in a crowd.
const loneRounds, crowdRounds = 3, 2

// The seconds that each level may be expected to take. They add up to under three minutes.
const middleSeconds, longSeconds, crowdSeconds = 8, 24, 18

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
	done := c.Done()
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
	crowds := []struct{ prompt, users int }{
		{short, 4}, {short, 16}, {short, 64}, {short, 256}, {middle, 16}, {middle, 64}, {long, 8}, {long, 64},
	}
	passed := 3
	for _, wanted := range crowds {
		next, isWorthIt := c.crowd(done[:passed], wanted.prompt, reply, wanted.users)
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

// Done lists the calibration's levels so far. One at which a lone user got nothing is still to do.
func (c Calibration) Done() []results.Level {
	return slices.DeleteFunc(slices.Clone(c.Levels), func(l results.Level) bool {
		toldNothing := l.Load().Amount == 1 && results.OrZero(l.OutputTokS) == 0
		return !l.IsCalibration() || l.Endpoint != c.Endpoint || toldNothing
	})
}

// replyLength is what one user is sent in about a second.
func (c Calibration) replyLength(first results.Level) int {
	tokens := longestReply
	for tokens > shortestReply && (float64(tokens) > *first.OutputTokS || tokens > c.Context/8) {
		tokens /= 2
	}
	return tokens
}

// lone halves a prompt until one user's requests fit the time.
func (c Calibration) lone(done []results.Level, prompt, reply, shortest int, seconds float64) plan.Profile {
	for prompt/2 >= shortest && loneRounds*roundSeconds(done, prompt, reply, 1) > seconds {
		prompt /= 2
	}
	return c.CalibrationLevel(prompt, reply, 1, loneRounds)
}

// crowd takes the most users that fit the time, and are not yet measured.
// On a server too slow for any, it takes one round of the fewest, unless even that is very long.
func (c Calibration) crowd(done []results.Level, prompt, reply, most int) (next plan.Profile, isWorthIt bool) {
	for users := most; users > 1; users /= 2 {
		level := c.CalibrationLevel(prompt, reply, users, crowdRounds*users)
		isLevel := func(l results.Level) bool { return l.Profile == level.Name && l.Load().Amount == float64(users) }
		if slices.ContainsFunc(done, isLevel) || !c.suits(users, prompt+reply) {
			continue
		}
		round := roundSeconds(done, prompt, reply, users)
		if crowdRounds*round <= crowdSeconds {
			return level, true
		}
		next, isWorthIt = c.CalibrationLevel(prompt, reply, users, users), round <= 2*crowdSeconds
	}
	return next, isWorthIt
}

// suits is false for users who would only lengthen a queue, or would make requests fail.
func (c Calibration) suits(users, tokens int) bool {
	slots := results.OrZero(c.Run.Slots) * max(1, results.OrZero(c.Run.DP))
	if slots == 0 {
		return true
	}
	// llama.cpp's slots may share one context without its saying so, and filling that breaks every stream.
	const leastShared = 4096
	pool := cmp.Or(results.OrZero(c.Run.KVCacheTokens), max(c.Context, leastShared))
	mayBreak := c.Run.Engine == "llama.cpp" && min(users, slots)*tokens > pool
	return users <= max(4, 2*slots) && !mayBreak
}

// roundSeconds is about the most that one request from each user takes, at the best paces seen so far.
// It counts on no gain from a larger batch.
func roundSeconds(done []results.Level, prompt, reply, users int) float64 {
	perPromptToken, perStep := math.Inf(1), math.Inf(1)
	for _, l := range done {
		measuredUsers := l.Load().Amount
		if measuredUsers == 1 {
			perPromptToken = min(perPromptToken, results.OrZero(l.TTFT.P50)/1000/float64(promptOf(l)))
		}
		perStep = min(perStep, max(float64(users), measuredUsers)/results.OrZero(l.OutputTokS))
	}
	return float64(users*prompt)*perPromptToken + float64(reply)*perStep
}

func promptOf(l results.Level) int {
	tokens, _ := strconv.Atoi(l.Input) // a calibration's lengths are fixed
	return tokens
}
