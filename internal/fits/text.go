package fits

import (
	"fmt"

	"infercard/internal/figure"
)

// Lines gives the answer, and then the figures behind it.
func (e Estimate) Lines() (answer, figures string) {
	context := figure.Count(e.Context)
	size := func(value float64) string { return figure.Fixed(value, 1) + " GiB" }
	figures = fmt.Sprintf("each GPU needs %s for weights and %s for one request of %s tokens",
		size(e.Weights), size(e.Request), context)
	if e.Memory.Least != e.Memory.Most {
		figures += fmt.Sprintf(", and has %.0f to %.0f GiB", e.Memory.Least, e.Memory.Most)
	} else if e.Memory.Least > 0 {
		figures += ", and has " + size(e.Memory.Least)
	}
	enough := "GPUs of " + figure.Fixed(e.Enough, 0) + " GiB would do"
	remedy := enough + ", or try a lower max_len"
	if e.Pool == 0 {
		remedy = enough + ", or try more of them with tp"
	}
	switch e.Verdict {
	case Fits:
		rounded := figure.Digits(float64(e.Tokens), 2) // it is no more exact
		answer = "yes, by estimate, with room for about " + figure.Fixed(rounded, 0) + " KV tokens"
	case TooClose:
		answer = "too close to call; " + remedy
	case TooLarge:
		answer = "no, by estimate; " + remedy
	case TooLong:
		answer = "no, the model's context ends at " + figure.Count(e.Longest) + " tokens; lower max_len"
	case UnknownGPU:
		answer = "not known, as the hardware's gpu tells no memory size; by estimate, " + enough
	}
	return answer, figures
}
