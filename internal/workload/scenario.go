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

// genai-bench never draws lengths below these.
const (
	leastInput  = 1
	leastOutput = 2
)

// parseScenario reads genai-bench's notation.
func parseScenario(text string) (shape Shape, ok bool) {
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
	shape.Endpoint = llm.Chat
	switch form {
	case "D(#,#)":
		shape.Input = Fixed(n[0])
		shape.Output = Fixed(n[1])
	case "N(#,#)/(#,#)":
		shape.Input = normal(n[0], n[1], leastInput)
		shape.Output = normal(n[2], n[3], leastOutput)
	case "U(#,#)/(#,#)":
		shape.Input = uniform(n[0], n[1], leastInput)
		shape.Output = uniform(n[2], n[3], leastOutput)
	case "U(#,#)": // two upper bounds, and not a range
		shape.Input = uniform(1, n[0], leastInput)
		shape.Output = uniform(1, n[1], leastOutput)
	case "E(#)":
		shape.Endpoint = llm.Embeddings
		shape.Input = Fixed(n[0])
	case "I(#,#)", "I(#,#,#)":
		shape.Input = Fixed(imageInputTokens)
		shape.Output = Fixed(imageOutputTokens)
		shape.Image = Image{Width: n[0], Height: n[1], Count: 1}
		if len(n) == 3 {
			shape.Image.Count = n[2]
		}
	default:
		return shape, false
	}
	return shape, true
}
