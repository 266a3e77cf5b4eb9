package ifeval

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/neurosnap/sentences"
	"github.com/neurosnap/sentences/data"
)

// punkt is the English model that NLTK uses. It is embedded, so loading cannot fail.
var punkt = sync.OnceValue(func() *sentences.DefaultSentenceTokenizer {
	model, err := sentences.LoadTraining(data.MustAsset("data/english.json"))
	if err != nil {
		panic(err)
	}
	return sentences.NewSentenceTokenizer(model)
})

const (
	// closers after a sentence's end still belong to it.
	closers = `"')]}‘’“”«»`
	// standalone marks are never part of a word.
	standalone = closers + `({[;:*@?!`
	// maxContext is how many bytes on each side of a stop the model is shown; no abbreviation is longer.
	maxContext = 64
)

func sentenceCount(a *arguments) rule {
	limit := a.limit("num_sentences", "relation")
	return func(text string) bool { return limit.allows(countSentences(text, limit.threshold)) }
}

// countSentences counts no further than enough. Like NLTK, it shows the model only
// the words around each possible end, which keeps a long reply quick.
func countSentences(text string, enough int) int {
	text = strings.TrimRightFunc(text, isSpace)
	n, rest := 0, text
	judged := map[string]bool{} // a model that loops repeats the same few contexts
	for end, context := range possibleEnds(text) {
		ends, seen := judged[context]
		if !seen {
			ends = holdsSentenceEnd(context)
			judged[context] = ends
		}
		if ends {
			n, rest = n+1, text[end:]
		}
		if n >= enough {
			return n
		}
	}
	if strings.TrimLeft(rest, closers) != "" {
		n++
	}
	return n
}

// possibleEnds yields the place after each word's last stop that comes before space or a
// standalone mark, with the word so far and the mark or word that follows.
func possibleEnds(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start, end := wordFrom(text, 0); start < end; {
			nextStart, nextEnd := wordFrom(text, end)
			for at := end; at > start; at-- {
				if stop := text[at-1]; stop != '.' && stop != '?' && stop != '!' {
					continue
				}
				mark, size := utf8.DecodeRuneInString(text[at:])
				until := at + size
				if at == end && nextStart < nextEnd {
					until = min(nextEnd, nextStart+maxContext)
				} else if !strings.ContainsRune(standalone, mark) {
					continue
				}
				if !yield(at, text[max(start, at-maxContext):until]) {
					return
				}
				break
			}
			start, end = nextStart, nextEnd
		}
	}
}

// wordFrom returns the bounds of the next run without space, which are equal where there is none.
func wordFrom(text string, from int) (start, end int) {
	word := strings.TrimLeftFunc(text[from:], isSpace)
	start = len(text) - len(word)
	if length := strings.IndexFunc(word, isSpace); length >= 0 {
		return start, start + length
	}
	return start, len(text)
}

func holdsSentenceEnd(context string) bool {
	var spaced strings.Builder
	for _, r := range context {
		if strings.ContainsRune(standalone, r) {
			spaced.WriteString(" " + string(r) + " ")
		} else {
			spaced.WriteRune(r)
		}
	}
	var tokens []*sentences.Token
	for word := range strings.FieldsFuncSeq(spaced.String(), isSpace) {
		tokens = append(tokens, sentences.NewToken(word))
	}
	model := punkt()
	tokens = model.AnnotateTokens(tokens, model.Annotations...)
	return slices.ContainsFunc(tokens[:len(tokens)-1], func(t *sentences.Token) bool { return t.SentBreak })
}
