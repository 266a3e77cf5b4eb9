package workload

import (
	"cmp"
	"fmt"
	"time"

	"infercard/internal/llm"
	"infercard/internal/results"
)

const (
	maxTurns     = 1000
	defaultPause = 30 * time.Second
	// longestRecordedPause caps a trace's pauses, which can last a night.
	longestRecordedPause = time.Minute
)

// Talk is the shape of a conversation. What is zero takes a default.
type Talk struct {
	// System is the tokens that every conversation starts with.
	System     int
	FirstInput Length
	Turns      Length
	// Pause is the mean of an exponential pause.
	Pause time.Duration
}

// builtInTalks follow the means of public traces. docs/conversations.md names them.
var builtInTalks = map[string]Shape{
	"conversation": {
		Endpoint: llm.Chat,
		Input:    Fixed(1300),
		Output:   Fixed(350),
		Talk:     Talk{System: 512, FirstInput: Fixed(512), Turns: Fixed(3), Pause: defaultPause},
	},
	"agent": {
		Endpoint: llm.Chat,
		Input:    Fixed(1400),
		Output:   Fixed(440),
		Talk:     Talk{System: 15_000, FirstInput: Fixed(2000), Turns: Fixed(20), Pause: 10 * time.Second},
	},
}

func (s Shape) firstInput() Length { return cmp.Or(s.Talk.FirstInput, s.Input) }

func (s Shape) turns() Length { return cmp.Or(s.Talk.Turns, Fixed(1)) }

// HasRecordedPauses is false where pauses are drawn.
func (s Shape) HasRecordedPauses() bool { return s.Trace != nil && s.Talk.Pause == 0 }

// MeanPause is the mean time from a reply's end to its user's next request.
func (s Shape) MeanPause() time.Duration {
	if s.HasRecordedPauses() {
		return s.Trace.meanPause
	}
	return cmp.Or(s.Talk.Pause, defaultPause)
}

// talkProblem says what a conversation's or a trace's settings get wrong, or nothing.
func (s Shape) talkProblem() string {
	talks := s.Talk != Talk{}
	setsLengths := s.Talk != Talk{Pause: s.Talk.Pause}
	replaysTalk := s.Replay != nil && s.Replay.Conversations
	hasOwnPrompts := s.Input != Length{} || s.Output != Length{} || s.Replay != nil || setsLengths
	hasImages := s.Image != Image{} || s.Replay != nil && s.Replay.Images != ""
	switch {
	case !talks && !replaysTalk && s.Trace == nil:
		return ""
	case s.Endpoint == llm.Embeddings || hasImages:
		return "has conversations or a trace, which take no embeddings and no images"
	case s.Trace != nil && (hasOwnPrompts || s.SharedPrefix > 0):
		return "has a trace, which gives its lengths; remove the others, and any replay"
	case s.SharedPrefix > 0:
		return "has conversations, whose shared prefix is named system"
	case s.Replay != nil && !replaysTalk:
		return "replays single prompts, which have no turns or pauses; give replay = { file = …, conversations = true }"
	case replaysTalk && (setsLengths || s.Replay.Template != ""):
		return "replays conversations, so it takes no system, first_input, turns or template"
	case s.Talk.FirstInput != Length{} && !s.Talk.FirstInput.valid():
		return fmt.Sprintf("needs a first_input from 1 to %d tokens, with min ≤ mean ≤ max", MaxTokens)
	case !s.turns().valid() || s.turns().Stated() > maxTurns:
		return fmt.Sprintf("needs 1 to %d turns, with min ≤ max", maxTurns)
	}
	return ""
}

func (s Shape) describeTalk(protocol *results.Protocol) {
	protocol.Pause = s.MeanPause().String()
	if s.HasRecordedPauses() {
		protocol.Pause = fmt.Sprintf("recorded, each at most %.0fs", longestRecordedPause.Seconds())
	}
	if s.Replay != nil || s.Trace != nil {
		return
	}
	protocol.Input = ""
	protocol.SharedPrefix = s.Talk.System
	protocol.FirstInput = s.firstInput().String()
	protocol.TurnInput = s.Input.String()
	protocol.Turns = s.turns().String()
}
