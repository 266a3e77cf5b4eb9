// Package generated writes the questions of the tasks that have no dataset.
package generated

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// wording is in every needle's recipe. Raise it when a haystack changes, so that old scores are not compared.
const wording = 1

const (
	longestK = 1024
	// wordsPerK leaves room for full stops, a chat template and a short reply. Each word is common enough to be
	// one token for any tokenizer, so every model gets the same text at about the same length.
	wordsPerK = 750
	decoys    = 8
	repeats   = 2
)

// The kinds of needle.
const (
	lone      = "lone"      // the only code in the text
	lookAlike = "lookalike" // one code among several
	chained   = "chained"   // a code that is reached through a second sentence
)

var (
	depths = []int{0, 25, 50, 75, 100}
	kinds  = []string{lone, lookAlike, chained}

	colours = strings.Fields("red blue green black white brown orange yellow silver golden purple pink")
	things  = strings.Fields("door box gate safe case desk room tower bridge boat truck clock")
	people  = strings.Fields("teacher doctor driver student officer artist writer child cook judge guard nurse")
	verbs   = strings.Fields("saw found left moved passed watched carried followed opened sold bought painted")
	objects = strings.Fields("table horse letter window picture book chair ball map coat glass plant")
	places  = strings.Fields("river market school station garden church road hill field bank park farm")
)

// A Needle is a fact in a long text, and the question that asks for it.
type Needle struct {
	// K is the length in units of 1,024 tokens, and Depth how far in the fact stands, in percent.
	K, Depth int
	Kind     string
	Seed     uint64
	Wording  int
}

// Needles lists them all, the shortest first.
func Needles() (all []Needle) {
	for k := 1; k <= longestK; k *= 2 {
		for _, depth := range depths {
			for _, kind := range slices.Repeat(kinds, repeats) {
				all = append(all, Needle{K: k, Depth: depth, Kind: kind, Seed: uint64(len(all)), Wording: wording})
			}
		}
	}
	return all
}

// ID names the needle for a reader.
func (n Needle) ID() string { return fmt.Sprintf("%dK-%d-%s-%d", n.K, n.Depth, n.Kind, n.Seed) }

// Tokens is the context that the needle needs.
func (n Needle) Tokens() int { return n.K * 1024 }

// Words is the least number of words in the text. A server that counts fewer tokens has cut it.
func (n Needle) Words() int { return n.K * wordsPerK }

// A lock is a thing with a code.
type lock struct{ name, code string }

func (l lock) sentence() string { return fmt.Sprintf("The code for the %s is %s.", l.name, l.code) }

// locks returns the one that is asked for, one that shares its code, and the decoys.
func (n Needle) locks() (asked, linked lock, others []lock) {
	random := rand.New(rand.NewPCG(n.Seed, 1))
	var all []lock
	for _, i := range random.Perm(len(colours) * len(things))[:2+decoys] {
		name := colours[i/len(things)] + " " + things[i%len(things)]
		all = append(all, lock{name: name, code: fmt.Sprint(1_000_000 + random.IntN(9_000_000))})
	}
	return all[0], lock{name: all[1].name, code: all[0].code}, all[2:]
}

// Question follows the text.
func (n Needle) Question() string {
	asked, _, _ := n.locks()
	return fmt.Sprintf("According to the notes above, what is the code for the %s? Reply with the number.", asked.name)
}

// Answer is the code that is asked for.
func (n Needle) Answer() string {
	asked, _, _ := n.locks()
	return asked.code
}

// Haystack writes the text. It is too long to keep for every needle.
func (n Needle) Haystack() string {
	random := rand.New(rand.NewPCG(n.Seed, 2))
	pick := func(words []string) string { return words[random.IntN(len(words))] }
	const fillerWords = 8
	var sentences []string
	for range n.Words()/fillerWords + 1 {
		const filler = "The %s %s the %s near the %s."
		sentences = append(sentences, fmt.Sprintf(filler, pick(people), pick(verbs), pick(objects), pick(places)))
	}
	asked, linked, others := n.locks()
	fact := asked.sentence()
	var scattered []string
	if n.Kind != lone {
		for _, other := range others {
			scattered = append(scattered, other.sentence())
		}
	}
	if n.Kind == chained {
		fact = linked.sentence()
		scattered = append(scattered, fmt.Sprintf("The %s has the same code as the %s.", asked.name, linked.name))
	}
	// These take the place of filler that is as long, or shorter by a word or two.
	for i, place := range random.Perm(len(sentences))[:len(scattered)] {
		sentences[place] = scattered[i]
	}
	sentences = slices.Insert(sentences, len(sentences)*n.Depth/100, fact)
	return "Read these notes. A question follows them.\n\n" + strings.Join(sentences, " ") + "\n\n"
}
