package ifeval

import (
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
	n := 0
	// isOpen is true where a sentence follows the last end so far.
	isOpen := strings.TrimLeft(strings.TrimRightFunc(text, isSpace), closers) != ""
	judged := map[string]bool{} // a model that loops repeats the same few contexts
	words := append(strings.FieldsFunc(text, isSpace), "")
	for i := 0; words[i] != "" && n < enough; i++ {
		context, after := lastStop(words[i], words[i+1])
		if context == "" {
			continue
		}
		if _, seen := judged[context]; !seen {
			judged[context] = holdsSentenceEnd(context)
		}
		if judged[context] {
			n++
			isOpen = words[i+1] != "" || strings.TrimLeft(after, closers) != ""
		}
	}
	if isOpen {
		n++
	}
	return min(n, enough)
}

// lastStop finds a word's last stop that comes before the next word or a standalone mark.
// It gives the text around that stop, or nothing, and what of the word follows it.
func lastStop(word, next string) (context, after string) {
	for at := len(word); at > 0; at-- {
		if !isStop(word[at-1]) {
			continue
		}
		before, after := word[max(0, at-maxContext):at], word[at:]
		if after == "" && next != "" {
			return before + " " + next[:min(len(next), maxContext)], after
		}
		if mark, _ := utf8.DecodeRuneInString(after); strings.ContainsRune(standalone, mark) {
			return before + string(mark), after
		}
	}
	return "", ""
}

func isStop(b byte) bool { return b == '.' || b == '?' || b == '!' }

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
