package spend

import (
	"bytes"
	"errors"

	"github.com/tidwall/gjson"

	"infercard/internal/llm"
	"infercard/internal/results"
)

const (
	// A prompt has at most a token for each byte of its request, and templateTokens besides.
	templateTokens = 256
	// imageTokens is above the most that OpenAI's small models bill for one.
	imageTokens = 50_000
	// A reply's tokens are of usualTokenBytes, and its mean is hardly ever above mostTokenBytes.
	usualTokenBytes = 4
	mostTokenBytes  = 12
)

var errNoLimit = errors.New("a budget cannot be kept without a token limit; leave max_tokens in the plan's body")

// A size is a request's tokens, in and out.
type size struct{ input, output int }

// allowedBy is the most that a request permits.
func allowedBy(body []byte) (size, error) {
	fields := gjson.GetManyBytes(body, llm.MaxTokens, llm.MaxCompletionTokens, "n", llm.Messages, "prompt")
	limit := max(fields[0].Int(), fields[1].Int())
	replies := max(1, fields[2].Int())
	if asksForText := fields[3].Exists() || fields[4].Exists(); asksForText && limit <= 0 {
		return size{}, errNoLimit
	}
	images := bytes.Count(body, []byte(`"type":"image_url"`))
	return size{input: len(body) + templateTokens + images*imageTokens, output: int(limit * replies)}, nil
}

// dearest takes the whole prompt to be of the kind that costs most.
func (s size) dearest(rates results.Tokens) float64 {
	input, output := float64(s.input), float64(s.output)
	plain := results.Tokens{input, 0, output, 0}
	cached := results.Tokens{input, input, output, 0}
	written := results.Tokens{input, 0, output, input}
	return max(plain.CostAt(rates), cached.CostAt(rates), written.CostAt(rates))
}

// An overrun is the furthest that a server has gone past what a request allowed, in tokens.
type overrun struct {
	Input  int `json:"input"`
	Output int `json:"output"`
	// Reply is the longest that passed its limit. A server that ignores limits writes as much under a lower one.
	Reply int `json:"reply"`
}

func (o *overrun) note(allowed, used size) {
	o.Input = max(o.Input, used.input-allowed.input)
	if used.output > allowed.output {
		o.Output = max(o.Output, used.output-allowed.output)
		o.Reply = max(o.Reply, used.output)
	}
}

func (o *overrun) worstCase(allowed size) size {
	return size{input: allowed.input + o.Input, output: max(allowed.output+o.Output, o.Reply)}
}

// charge believes the server's count only where that is final, and accounts for what arrived.
func charge(bill llm.Bill, allowed, worst size, rates results.Tokens) (usd float64, used size) {
	if bill.Free {
		return 0, size{}
	}
	usage := bill.Usage
	used = size{input: max(0, usage.Input), output: max(0, usage.Output)}
	countsOutput := used.output > 0 || allowed.output == 0
	if bill.Served && used.input > 0 && countsOutput && fits(bill.Shown, used.output) {
		cached := float64(max(0, usage.Cached))
		tokens := results.Tokens{float64(used.input), cached, float64(used.output), float64(usage.CacheWrite)}
		return tokens.CostAt(rates), used
	}
	if !fits(bill.Shown, max(allowed.output, used.output)) {
		used.output = max(used.output, bill.Shown.Chunks, bill.Shown.Bytes/usualTokenBytes)
	}
	most := size{input: max(worst.input, used.input), output: max(worst.output, used.output)}
	return most.dearest(rates), used
}

// fits reports whether what arrived can have been so few tokens.
func fits(shown llm.Shown, tokens int) bool {
	return shown.Chunks <= tokens && shown.Bytes <= tokens*mostTokenBytes
}
