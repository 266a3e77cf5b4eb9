package generated

import "fmt"

var openRequests = []string{
	"Explain %s to a child of ten.",
	"Write the opening of a short story that involves %s.",
	"List some common mistakes that people make about %s.",
	"Write a Python function that has to do with %s, and say what it does.",
	"Make up a word problem about %s, and solve it step by step.",
	"Write a polite email that asks a colleague for help with %s.",
	"Describe %s in French.",
	"Give the case for and against spending more on %s.",
	"Write a short poem about %s.",
	"Describe %s as a JSON object with five fields.",
}

var topics = []string{
	"ocean tides", "baking bread", "compound interest", "city buses", "chess openings",
	"solar panels", "bird migration", "public libraries", "sorting algorithms", "vaccines",
	"mountain weather", "jazz music", "Roman roads", "growing tomatoes", "job interviews",
	"prime numbers", "sleep", "bicycle repair", "the Moon", "learning a language",
}

// OpenPrompts have no right answer, and leave a model many close choices.
func OpenPrompts() (prompts []string) {
	for _, request := range openRequests {
		for _, topic := range topics {
			prompts = append(prompts, fmt.Sprintf(request, topic))
		}
	}
	return prompts
}
