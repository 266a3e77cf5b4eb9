// Package workload says what to send: the shapes of requests, and prompts of those shapes.
package workload

import (
	"fmt"
	"regexp"
	"strconv"

	"infercard/internal/llm"
	"infercard/internal/results"
)

// MaxTokens is the longest prompt or output that a shape may ask for.
const MaxTokens = 2_000_000

// A Shape says what a profile's requests look like.
type Shape struct {
	Name     string
	Endpoint string
	// Input counts the chat template too, and not images. For embeddings it is one input's length.
	Input, Output Length
	// SharedPrefix is how many of each prompt's tokens are the same through a level.
	SharedPrefix int
	Image        Image
	// Replay, if set, gives the prompts. Output then forces their replies' length.
	Replay *Replay
	// Talk makes the requests turns of conversations. Input is then each turn's new message.
	Talk Talk
	// Trace, if set, gives the prompts' lengths and what they share, and their times or pauses.
	Trace *Trace
}

// HasConversations reports whether users pause between turns. A trace must have been loaded.
func (s Shape) HasConversations() bool {
	switch {
	case s.Trace != nil:
		return !s.Trace.IsTimed()
	case s.Replay != nil:
		return s.Replay.Conversations
	}
	return s.Talk != Talk{}
}

// BuiltIn lists the profiles that a plan measures unless it names others.
func BuiltIn() []string {
	return []string{"chat-128-128", "prefill-1024-128", "decode-128-1024", "balanced-2048-2048", "longctx-8192-512"}
}

const howToName = "write NAME-IN-OUT such as chat-128-128, a scenario such as D(8,50) or E(8), " +
	"natural, conversation, agent or calibration, or define a [profile] table"

var nameWithLengths = regexp.MustCompile(`^[\w.-]+-(\d+)-(\d+)$`)

// Parse reads a shape from a profile's name: a built-in one, NAME-IN-OUT, or a genai-bench scenario.
func Parse(name string) (Shape, error) {
	shape, ok := builtInTalks[name]
	if name == results.Natural {
		shape, ok = Shape{Endpoint: llm.Chat, Replay: &Replay{Natural: true}}, true
	}
	if !ok {
		shape, ok = parseLengths(name)
	}
	if !ok {
		shape, ok = parseScenario(name)
	}
	if !ok {
		return Shape{}, fmt.Errorf("unknown profile %q; %s", name, howToName)
	}
	shape.Name = name
	return shape, shape.Check()
}

// parseLengths reads NAME-IN-OUT.
func parseLengths(name string) (Shape, bool) {
	match := nameWithLengths.FindStringSubmatch(name)
	if match == nil {
		return Shape{}, false
	}
	input := Fixed(number(match[1]))
	output := Fixed(number(match[2]))
	return Shape{Endpoint: llm.Chat, Input: input, Output: output}, true
}

// number reads digits. Too many give a length that Check refuses.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return min(n, MaxTokens+2)
}

// Check reports a shape that cannot be sent.
func (s Shape) Check() error {
	if problem := s.talkProblem(); problem != "" {
		return fmt.Errorf("profile %q %s", s.Name, problem)
	}
	if s.Trace != nil {
		return nil
	}
	embeds := s.Endpoint == llm.Embeddings
	replays := s.Replay != nil
	hasInput := s.Input != Length{}
	hasOutput := s.Output != Length{}
	hasPrefix := s.SharedPrefix > 0
	generatesImages := s.Image != Image{}
	replaysImages := replays && s.Replay.Images != ""

	needsOutput := !embeds && !replays
	badInput := !replays && !s.Input.valid()
	badOutput := (hasOutput || needsOutput) && !s.Output.valid()

	var problem string
	switch {
	case replays && (hasInput || hasPrefix || generatesImages):
		problem = "replays prompts, so it takes no input, shared_prefix or image"
	case replays && hasOutput && s.Replay.RecordedLengths:
		problem = "has both output and recorded_lengths; keep one"
	case embeds && (hasOutput || hasPrefix):
		problem = "is for embeddings, so it takes no output or shared_prefix"
	case badInput || badOutput:
		problem = fmt.Sprintf("needs input and output lengths from 1 to %d tokens, with min ≤ mean ≤ max", MaxTokens)
	case hasPrefix && s.SharedPrefix >= s.Input.Mean:
		problem = "needs a shared_prefix that is shorter than its input"
	case s.Endpoint != llm.Chat && (generatesImages || replaysImages):
		problem = "has images, which need the chat endpoint"
	case generatesImages && !s.Image.valid():
		problem = fmt.Sprintf("needs 1 to %d images, of 8 to %d pixels a side", maxImages, maxImageSide)
	default:
		return nil
	}
	return fmt.Errorf("profile %q %s", s.Name, problem)
}

// Protocol describes the requests, for storing. A replay or a trace must have been loaded.
func (s Shape) Protocol() results.Protocol {
	protocol := results.Protocol{
		Endpoint:     s.Endpoint,
		Input:        s.Input.String(),
		Output:       s.Output.String(),
		PromptSource: "random",
		SharedPrefix: s.SharedPrefix,
		Images:       s.Image.String(),
	}
	if s.Replay != nil {
		s.Replay.describe(&protocol)
	}
	if s.Trace != nil {
		protocol.PromptSource = "trace:" + s.Trace.digest
	}
	if s.HasConversations() {
		s.describeTalk(&protocol)
	}
	return protocol
}
