package workload

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	shape, err := Parse("my-chat-12-34")
	if err != nil || shape.Input != Fixed(12) || shape.Output != Fixed(34) {
		t.Errorf("got %+v, %v", shape, err)
	}
	for _, name := range []string{"chat", "chat-128", "chat-0-1", "chat-1-99999999999999999999", "a b-1-1"} {
		if _, err := Parse(name); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

// count has a template of 30 tokens, and splits the words that hold an "r".
func count(prompt string) (int, error) {
	return 30 + len(strings.Fields(prompt)) + strings.Count(prompt, "r"), nil
}

func TestCalibratedPromptsHaveExactLengths(t *testing.T) {
	vocabulary, err := Calibrate(count)
	if err != nil {
		t.Fatal(err)
	}
	for asked, want := range map[int]int{1: 32, 32: 32, 33: 33, 128: 128, 8192: 8192} {
		prompt, _ := Prompts{Shape: Shape{Input: Fixed(asked)}, Vocabulary: vocabulary}.At(asked)
		if got, _ := count(prompt.Text); got != want || prompt.InputTokens != want {
			t.Errorf("asked for %d: counted %d, recorded %d, want %d", asked, got, prompt.InputTokens, want)
		}
	}
}

func TestACountThatGoesMissingMidwayLeavesWordsToWriteWith(t *testing.T) {
	v, err := Calibrate(func(prompt string) (int, error) {
		if prompt == firstWord {
			return 9, nil
		}
		return 0, ErrNoCount
	})
	if err == nil || len(v.Words) == 0 || v.Template != 0 {
		t.Errorf("got %d words, a template of %d, and %v", len(v.Words), v.Template, err)
	}
}

func TestCalibrateWithoutCounts(t *testing.T) {
	for want, failure := range map[error]error{ErrNoCount: nil, io.EOF: io.EOF} {
		v, err := Calibrate(func(string) (int, error) { return 7, failure })
		if !errors.Is(err, want) || len(v.Words) == 0 || v.Template != 0 {
			t.Errorf("got %d words, template %d, %v", len(v.Words), v.Template, err)
		}
	}
}

func TestPromptsRepeatOnlyWithTheirSalt(t *testing.T) {
	vocabulary, _ := Calibrate(count)
	starts := map[string]bool{}
	for salt := range 30 {
		prompts := Prompts{Shape: Shape{Input: Fixed(128)}, Vocabulary: vocabulary, Salt: salt}
		for i := range 30 {
			first, _ := prompts.At(i)
			again, _ := prompts.At(i)
			start := strings.Join(strings.Fields(first.Text)[:8], " ")
			if starts[start] || first.Text != again.Text {
				t.Fatalf("salt %d, prompt %d: %q", salt, i, start)
			}
			starts[start] = true
		}
	}
}
