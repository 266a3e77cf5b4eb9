package workload

import (
	_ "embed"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
)

//go:embed words.txt
var commonWords string

const (
	// firstWord is fixed because tokenizers split a word differently with no space before it.
	firstWord = "Describe"
	// wordsPerProbe keeps a probe within the smallest of contexts.
	wordsPerProbe = 64
	fewestWords   = 16
	// bytesPerWord is about the mean, with its space.
	bytesPerWord = 6
)

// ErrNoCount means that the server does not say how long a prompt was.
var ErrNoCount = errors.New("the server reports no token counts")

// A Vocabulary holds words that a server counts as one token each. With them, a
// prompt of any exact length needs no local tokenizer.
type Vocabulary struct {
	Words []string
	// Template is the length of a prompt of the first word alone, or 0 if that is not known.
	Template int
}

// write adds so many random words, each after a space.
func (v Vocabulary) write(text *strings.Builder, words int, random *rand.Rand) {
	for range words {
		text.WriteByte(' ')
		text.WriteString(v.Words[random.IntN(len(v.Words))])
	}
}

// Calibrate finds a server's vocabulary. count returns its length for a prompt.
// On ErrNoCount it returns the best guess along with that error.
func Calibrate(count func(prompt string) (int, error)) (Vocabulary, error) {
	candidates := strings.Fields(commonWords)
	template, err := count(firstWord)
	if err != nil {
		return Vocabulary{Words: candidates}, err
	}
	v := Vocabulary{Template: template}
	// sift keeps the words that are one token each. Where a group has a longer one, it tries each half.
	var sift func(words []string) error
	sift = func(words []string) error {
		n, err := count(firstWord + " " + strings.Join(words, " "))
		switch {
		case err != nil:
			return err
		case n == template+len(words):
			v.Words = append(v.Words, words...)
		case len(words) > 1:
			half := len(words) / 2
			if err := sift(words[:half]); err != nil {
				return err
			}
			return sift(words[half:])
		}
		return nil
	}
	for words := range slices.Chunk(candidates, wordsPerProbe) {
		if err := sift(words); err != nil {
			return Vocabulary{Words: candidates}, err
		}
		if len(v.Words) == 0 {
			break // this server's counts do not follow the words, so more probes would not help
		}
	}
	if len(v.Words) < fewestWords {
		return Vocabulary{Words: candidates}, ErrNoCount
	}
	return v, nil
}
