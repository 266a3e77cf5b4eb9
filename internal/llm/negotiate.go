package llm

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// newNames holds the fields that are renamed when the server refuses them. Any other is left out.
var newNames = map[string]string{MaxTokens: MaxCompletionTokens}

// dependents holds the fields that are left out with a refused one, as they mean nothing without it.
var dependents = map[string]string{"logprobs": "top_logprobs"}

// A Negotiation remembers the fields that one server refuses. It is safe for concurrent use, and may be nil.
type Negotiation struct {
	// OnRefusal, if set, is told of each field once for each endpoint.
	OnRefusal func(field string)

	mu      sync.Mutex
	refused map[string][]string // by endpoint, since only chat has both names of the token limit
}

// Refused lists the fields that the endpoint has refused.
func (n *Negotiation) Refused(endpoint string) []string {
	if n == nil {
		return nil
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.refused[endpoint])
}

func (n *Negotiation) add(endpoint string, fields ...string) {
	if n == nil {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.refused == nil {
		n.refused = map[string][]string{}
	}
	for _, field := range fields {
		if slices.Contains(n.refused[endpoint], field) {
			continue
		}
		n.refused[endpoint] = append(n.refused[endpoint], field)
		if n.OnRefusal != nil {
			n.OnRefusal(field)
		}
	}
}

// An Attempt sends one request in the dialect that it is given, and returns the fields that it sent.
type Attempt func(Dialect) (Fields, *Failure)

// Negotiate makes attempts until the server neither asks for a wait nor refuses a field that can be changed.
// Changes are kept only if the request is then served, since an error can name a field by chance.
func (c *Client) Negotiate(ctx context.Context, d Dialect, endpoint string, attempt Attempt) *Failure {
	agreed := d.Negotiation
	d.Negotiation = &Negotiation{}
	for {
		var sent Fields
		failure := c.Patiently(ctx, func() (failure *Failure) {
			d.Negotiation.add(endpoint, agreed.Refused(endpoint)...)
			sent, failure = attempt(d)
			return failure
		})
		if failure == nil {
			agreed.add(endpoint, d.Negotiation.Refused(endpoint)...)
			return nil
		}
		named := failure.Names(sent)
		named = slices.DeleteFunc(named, func(field string) bool { return !d.mayChange(field, failure) })
		if len(named) == 0 {
			return failure
		}
		d.Negotiation.add(endpoint, cheapestToLose(named))
	}
}

// mayChange keeps what the user chose, the question and the token limit.
func (d Dialect) mayChange(field string, failure *Failure) bool {
	if field == MaxTokens {
		// If its value is the trouble, a new name could get past the check by being ignored.
		return !failure.says(otherBound)
	}
	isQuestion := field == Messages || field == "response_format" || slices.Contains(toolFields, field)
	return field != MaxCompletionTokens && !isQuestion && d.Body[field] == nil
}

// cheapestToLose is the first field named, but for the APIs that take only one of temperature and top_p.
func cheapestToLose(named []string) string {
	if named[0] == "temperature" && slices.Contains(named, "top_p") {
		return "top_p"
	}
	return named[0]
}

var fieldName = regexp.MustCompile(`[\w-]+`)

// bareName is the same for top_logprobs, topLogprobs and Top_Logprobs.
func bareName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// Names lists those of the fields that a refusal names: by its param or, failing that, in its message's order.
func (f *Failure) Names(fields Fields) (named []string) {
	if !f.mayRefuseField() {
		return nil
	}
	for _, text := range []string{f.Param, f.Message} {
		for _, word := range fieldName.FindAllString(text, -1) {
			for field, value := range fields {
				if value != nil && bareName(field) == bareName(word) {
					named = append(named, field)
				}
			}
		}
		if len(named) > 0 {
			break
		}
	}
	return named
}
