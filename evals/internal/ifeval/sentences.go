package ifeval

import (
	"sync"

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

func sentenceCount(a *arguments) rule {
	limit := a.limit("num_sentences", "relation")
	return func(text string) bool { return limit.allows(countSentences(text)) }
}

func countSentences(text string) int { return len(punkt().Tokenize(trim(text))) }
