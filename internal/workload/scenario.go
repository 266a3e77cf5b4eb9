package workload

import (
	"regexp"
	"strings"

	"infercard/internal/llm"
)

// genai-bench's image scenario sets no text lengths, so these stand in.
const (
	imageInputTokens  = 64
	imageOutputTokens = 128
)

var digits = regexp.MustCompile(`\d+`)

// parseScenario reads genai-bench's notation, with its floors of 1 token in and 2 out.
func parseScenario(text string) (p Shape, ok bool) {
	text = strings.ToUpper(strings.ReplaceAll(text, " ", ""))
	var n []int
	form := digits.ReplaceAllStringFunc(text, func(found string) string {
		n = append(n, number(found))
		return "#"
	})
	normal := func(mean, sd, least int) Length {
		if sd == 0 {
			return Fixed(mean)
		}
		return Length{Mean: mean, SD: sd, Min: least}
	}
	// The upper bound is left out, as in NumPy.
	uniform := func(least, bound, floor int) Length { return Uniform(max(least, floor), bound-1) }
	p.Endpoint = llm.Chat
	switch form {
	case "D(#,#)":
		p.Input, p.Output = Fixed(n[0]), Fixed(n[1])
	case "N(#,#)/(#,#)":
		p.Input, p.Output = normal(n[0], n[1], 1), normal(n[2], n[3], 2)
	case "U(#,#)/(#,#)":
		p.Input, p.Output = uniform(n[0], n[1], 1), uniform(n[2], n[3], 2)
	case "U(#,#)": // two upper bounds, and not a range
		p.Input, p.Output = uniform(1, n[0], 1), uniform(1, n[1], 2)
	case "E(#)":
		p.Endpoint, p.Input = llm.Embeddings, Fixed(n[0])
	case "I(#,#)", "I(#,#,#)":
		p.Input, p.Output, p.Image = Fixed(imageInputTokens), Fixed(imageOutputTokens), Image{n[0], n[1], append(n, 1)[2]}
	default:
		return p, false
	}
	return p, true
}
