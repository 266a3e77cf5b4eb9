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

// A Profile is a shape of request.
type Profile struct {
	Name     string
	Endpoint string
	// Input counts the chat template too.
	Input, Output int
}

// BuiltIn lists the profiles that a plan measures unless it names others.
func BuiltIn() []string {
	return []string{"chat-128-128", "prefill-1024-128", "decode-128-1024", "balanced-2048-2048", "longctx-8192-512"}
}

var nameWithLengths = regexp.MustCompile(`^[\w.-]+-(\d+)-(\d+)$`)

// Parse reads a profile whose name gives its lengths, as NAME-IN-OUT.
func Parse(name string) (Profile, error) {
	match := nameWithLengths.FindStringSubmatch(name)
	if match == nil {
		return Profile{}, fmt.Errorf("unknown profile %q; write NAME-IN-OUT, such as chat-128-128, or define it as a [profile] table", name)
	}
	p := Profile{Name: name, Endpoint: llm.Chat}
	p.Input, _ = strconv.Atoi(match[1]) // an overflow gives the largest int, which Check refuses
	p.Output, _ = strconv.Atoi(match[2])
	return p, p.Check()
}

// Check reports a profile that cannot be sent.
func (p Profile) Check() error {
	if min(p.Input, p.Output) < 1 || max(p.Input, p.Output) > MaxTokens {
		return fmt.Errorf("profile %q needs input and output lengths from 1 to %d tokens", p.Name, MaxTokens)
	}
	return nil
}

// Protocol describes the profile under a start, for storing.
func (p Profile) Protocol(start string) results.Protocol {
	return results.Protocol{
		Endpoint: p.Endpoint, Input: strconv.Itoa(p.Input), Output: strconv.Itoa(p.Output),
		PromptSource: "random", Arrivals: "closed", Start: start,
	}
}
