// Package workload says what to send: profiles, and the prompts that realise them.
package workload

import (
	"fmt"
	"regexp"
	"strconv"

	"infercard/internal/llm"
	"infercard/internal/results"
)

// MaxTokens is the longest prompt or output that a profile may ask for.
const MaxTokens = 2_000_000

// A Shape is a shape of request.
type Shape struct {
	Name     string
	Endpoint string
	// Input counts the chat template too, and not images. For embeddings it is one input's length.
	Input, Output Length
	// SharedPrefix is how many of each prompt's tokens are the same through a level.
	SharedPrefix int
	Image        Image
	// Replay, if set, gives the prompts. Output then overrides their reply lengths.
	Replay *Replay
}

// BuiltIn lists the profiles that a plan measures unless it names others.
func BuiltIn() []string {
	return []string{"chat-128-128", "prefill-1024-128", "decode-128-1024", "balanced-2048-2048", "longctx-8192-512"}
}

var nameWithLengths = regexp.MustCompile(`^[\w.-]+-(\d+)-(\d+)$`)

// Parse reads a profile whose name gives its shape: NAME-IN-OUT, or a genai-bench scenario.
func Parse(name string) (Shape, error) {
	p, ok := parseScenario(name)
	if match := nameWithLengths.FindStringSubmatch(name); match != nil {
		p, ok = Shape{Endpoint: llm.Chat, Input: Fixed(number(match[1])), Output: Fixed(number(match[2]))}, true
	}
	if !ok {
		return Shape{}, fmt.Errorf("unknown profile %q; write NAME-IN-OUT such as chat-128-128, a scenario such as D(8,50) or E(8), or define a [profile] table", name)
	}
	p.Name = name
	return p, p.Check()
}

// number reads digits. Too many give a length that Check refuses.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return min(n, MaxTokens+2)
}

// Check reports a profile that cannot be sent.
func (p Shape) Check() error {
	embeds, replays, noOutput := p.Endpoint == llm.Embeddings, p.Replay != nil, p.Output == Length{}
	var problem string
	switch {
	case replays && (p.Input != Length{} || p.SharedPrefix > 0 || p.Image != Image{}):
		problem = "replays prompts, so it takes no input, shared_prefix or image"
	case embeds && (!noOutput || p.SharedPrefix > 0):
		problem = "is for embeddings, so it takes no output or shared_prefix"
	case !replays && !p.Input.valid() || !p.Output.valid() && (!noOutput || !embeds && !replays):
		problem = fmt.Sprintf("needs input and output lengths from 1 to %d tokens, with min ≤ mean ≤ max", MaxTokens)
	case p.SharedPrefix > 0 && p.SharedPrefix >= p.Input.Mean:
		problem = "needs a shared_prefix that is shorter than its input"
	case p.Endpoint != llm.Chat && (p.Image != Image{} || replays && p.Replay.Images != ""):
		problem = "has images, which need the chat endpoint"
	case p.Image != Image{} && !p.Image.valid():
		problem = fmt.Sprintf("needs 1 to %d images, of 8 to %d pixels a side", maxImages, maxImageSide)
	default:
		return nil
	}
	return fmt.Errorf("profile %q %s", p.Name, problem)
}

// Protocol describes the requests, for storing. A replay must have been loaded.
func (p Shape) Protocol() results.Protocol {
	protocol := results.Protocol{
		Endpoint: p.Endpoint, Input: p.Input.String(), Output: p.Output.String(),
		PromptSource: "random", SharedPrefix: p.SharedPrefix, Images: p.Image.String(),
	}
	if p.Replay != nil {
		protocol.PromptSource = "replay:" + p.Replay.digest
	}
	return protocol
}
