// Package sim is a model server with known timing and faults. It has no model:
// it exists to test the measuring, and to try the tool without a GPU.
package sim

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"infercard/internal/badinput"
)

// OwnedBy is how the simulator names itself in /v1/models, so that its runs are marked.
const OwnedBy = "infercard-simulator"

// TemplateTokens is what the chat template adds to a prompt.
const TemplateTokens = 8

// Faults that a request can be given.
const (
	FaultHTTP  = "http-error"
	FaultEvent = "error-event"
	FaultCut   = "cut-stream"
	FaultHang  = "hang"
	FaultEmpty = "no-output"
	FaultLimit = "rate-limit"
	// FaultStall is no failure: the request only waits for StallTime before it starts.
	FaultStall = "stall"
)

// StallTime is how long FaultStall holds a request.
const StallTime = 5 * time.Second

// FaultNames lists the faults.
func FaultNames() []string {
	return []string{FaultHTTP, FaultEvent, FaultCut, FaultHang, FaultEmpty, FaultLimit, FaultStall}
}

// Config sets a simulator's behaviour. A zero limit is no limit.
type Config struct {
	Model string `json:"-"`
	Key   string `json:"-"`
	// Engine, if set, times the tokens in place of the four times below. Like names the run that it was fitted to.
	Engine Engine `json:"-"`
	Like   string `json:"like,omitempty"`
	// TTFT is the time from admission to the first token, and ITL between tokens.
	TTFT time.Duration `json:"ttft"`
	ITL  time.Duration `json:"itl"`
	// Prefill is the time for each prompt token. Prompts are read one at a time.
	Prefill time.Duration `json:"prefill,omitempty"`
	// Slowdown is added to each gap for every other request that is running.
	Slowdown time.Duration `json:"slowdown,omitempty"`
	Slots    int           `json:"slots,omitempty"`
	KVTokens int           `json:"kv-tokens,omitempty"`
	MaxLen   int           `json:"max-len,omitempty"`
	// CacheTokens is the size of the prefix cache, which is apart from KVTokens. With 0 it holds four million.
	CacheTokens   int  `json:"cache-tokens,omitempty"`
	NoPrefixCache bool `json:"no-prefix-cache,omitempty"`
	// FrontendRate is the most requests a second that reach the engine. The rest are held, unseen by its metrics.
	FrontendRate float64 `json:"frontend-rate,omitempty"`
	// TokensPerChunk packs tokens, as speculative decoding does.
	TokensPerChunk int `json:"tokens-per-chunk,omitempty"`
	// HiddenShare of each reply is reasoning that is counted and not streamed. It comes first.
	HiddenShare float64 `json:"hidden-share,omitempty"`
	// SilentShare of each reply is tokens that have no text. It comes last.
	SilentShare float64 `json:"silent-share,omitempty"`
	// BufferBytes holds a stream back until so many bytes wait, as a proxy does.
	BufferBytes int `json:"buffer-bytes,omitempty"`
	// NoUsage leaves out a stream's count of tokens.
	NoUsage bool `json:"no-usage,omitempty"`
	// ReplyTokens is the length of every reply, whatever was asked for.
	ReplyTokens int `json:"reply-tokens,omitempty"`
	// Faults gives a fault to every Nth request.
	Faults map[string]int `json:"faults,omitempty"`

	// EarlyRole sends the role chunk before queueing, rather than with the first token.
	EarlyRole bool `json:"early-role,omitempty"`
	// CRLF, Comments and SplitBytes vary a stream's bytes without changing its meaning.
	CRLF       bool `json:"crlf,omitempty"`
	Comments   bool `json:"comments,omitempty"`
	SplitBytes int  `json:"split-bytes,omitempty"`

	// Reply, if set, scripts the text for a conversation's last message.
	Reply func(question string) string `json:"-"`
}

// ParseFault reads "NAME" or "NAME:N", which is the fault on every Nth request.
func ParseFault(text string) (name string, every int, err error) {
	name, count, hasCount := strings.Cut(text, ":")
	if !slices.Contains(FaultNames(), name) {
		return "", 0, fmt.Errorf("unknown fault %q; %s", name, badinput.Suggest(name, FaultNames()))
	}
	if !hasCount {
		return name, 1, nil
	}
	every, err = strconv.Atoi(count)
	if err != nil || every < 1 {
		return "", 0, fmt.Errorf("%q needs a count of 1 or more, as in %s:10", text, name)
	}
	return name, every, nil
}

func (c Config) faultFor(request int) string {
	for _, name := range FaultNames() {
		if every := c.Faults[name]; every > 0 && request%every == 0 {
			return name
		}
	}
	return ""
}

// contextLength is the tighter of two limits, since no request may outgrow the whole KV cache.
func (c Config) contextLength() int {
	if c.KVTokens > 0 && (c.MaxLen == 0 || c.KVTokens < c.MaxLen) {
		return c.KVTokens
	}
	return c.MaxLen
}

// Check reports settings that no server could have.
func (c Config) Check() error {
	timesOK := min(c.TTFT, c.ITL, c.Prefill, c.Slowdown) >= 0
	limitsOK := min(c.Slots, c.KVTokens, c.CacheTokens, c.MaxLen) >= 0
	sizesOK := min(c.TokensPerChunk, c.SplitBytes, c.BufferBytes, c.ReplyTokens) >= 0
	rateOK := c.FrontendRate >= 0 // false for NaN too
	if !timesOK || !limitsOK || !sizesOK || !rateOK {
		return errors.New("times and sizes cannot be negative")
	}
	sharesOK := min(c.HiddenShare, c.SilentShare) >= 0 && c.HiddenShare+c.SilentShare < 1
	if !sharesOK {
		return errors.New("the hidden and silent shares cannot be negative, and must add up to less than 1")
	}
	return nil
}
