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
	n := 0
	rest := text                // what follows the last sentence end
	judged := map[string]bool{} // a model that loops repeats the same few contexts
	for end, context := range possibleEnds(text) {
		ends, seen := judged[context]
		if !seen {
			ends = holdsSentenceEnd(context)
			judged[context] = ends
		}
		if ends {
			n++
			rest = text[end:]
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
		word := wordFrom(text, 0)
		for !word.isEmpty() {
			next := wordFrom(text, word.end)
			at, context, found := lastStop(text, word, next)
			if found && !yield(at, context) {
				return
			}
			word = next
		}
	}
}

// lastStop returns the place after the last stop in word that could end a sentence, and the text around it.
func lastStop(text string, word, next span) (at int, context string, found bool) {
	for at = word.end; at > word.start; at-- {
		if !isStop(text[at-1]) {
			continue
		}
		from := max(word.start, at-maxContext)
		if at == word.end && !next.isEmpty() {
			until := min(next.end, next.start+maxContext)
			return at, text[from:until], true
		}
		mark, size := utf8.DecodeRuneInString(text[at:])
		if strings.ContainsRune(standalone, mark) {
			return at, text[from : at+size], true
		}
	}
	return 0, "", false
}

func isStop(b byte) bool { return b == '.' || b == '?' || b == '!' }

// A span is the bounds of a word in a text.
type span struct{ start, end int }

func (s span) isEmpty() bool { return s.start == s.end }

// wordFrom returns the next run without space, which is empty where there is none.
func wordFrom(text string, from int) span {
	rest := strings.TrimLeftFunc(text[from:], isSpace)
	start := len(text) - len(rest)
	if length := strings.IndexFunc(rest, isSpace); length >= 0 {
		return span{start, start + length}
	}
	return span{start, len(text)}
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
