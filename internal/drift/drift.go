// Package drift measures how far one deployment's greedy replies are from another's.
// theme/static/drift.js repeats it in the browser.
package drift

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"infercard/internal/results"
	"infercard/internal/stats"
)

// A prompt is asked twice: among many others, and then alone.
const (
	Together = iota
	Alone
	Passes
)

// A Reply is one greedy reply.
type Reply struct {
	Tokens []results.Token `json:"tokens"`
	// Ended is true where the model ended it, and not the token limit.
	Ended       bool `json:"ended"`
	InputTokens int  `json:"inputTokens"`
}

// A Prompt holds its reply of each pass.
type Prompt struct {
	ID      string        `json:"id"`
	Replies [Passes]Reply `json:"replies"`
}

// Prompts lists those that a score rests on, by id.
func Prompts(score results.Score, samples []results.Sample) []Prompt {
	byID := map[string]Prompt{}
	for _, sample := range samples {
		inTask := sample.Task == score.Task && 0 <= sample.Index && sample.Index < len(score.Verdicts)
		inPass := 0 <= sample.Attempt && sample.Attempt < Passes
		if !inTask || !inPass || score.Verdicts[sample.Index] == '-' {
			continue
		}
		prompt := byID[sample.ID]
		prompt.ID = sample.ID
		prompt.Replies[sample.Attempt] = Reply{
			Tokens:      tidied(sample.Tokens),
			Ended:       sample.FinishReason != "length",
			InputTokens: results.OrZero(sample.InputTokens),
		}
		byID[sample.ID] = prompt
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b Prompt) int { return cmp.Compare(a.ID, b.ID) })
}

// tidied drops what is the engine's doing: a space before the reply, and the lone logprob of 0
// that older runs hold for a speculated token.
func tidied(stored []results.Token) []results.Token {
	tokens := append([]results.Token{}, stored...)
	for i, token := range tokens {
		if i == 0 {
			tokens[i].Text = strings.TrimLeft(token.Text, " ")
		} else if maps.Equal(token.Top, map[string]float64{token.Text: 0}) {
			tokens[i].Top = nil
		}
	}
	return tokens
}

// An Estimate is a rate with its 95% interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// A Distance is how far two sets of replies are apart.
type Distance struct {
	// Disagreement is the replies that parted, over the positions compared.
	Disagreement Estimate `json:"disagreement"`
	// KL is nil where most replies of either side lack logprobs. Positions are then characters.
	KL *Estimate `json:"kl"`
}

// A Comparison sets B against the reference A.
type Comparison struct {
	Prompts int `json:"prompts"`
	// OtherTemplate means that most prompts have another length on B, so that B was not asked the same.
	OtherTemplate bool     `json:"other_template"`
	Distance      Distance `json:"distance"`
	// A run's floor is the distance between its own two passes.
	FloorA Distance `json:"floor_a"`
	FloorB Distance `json:"floor_b"`
	// Differs means that the distance is beyond A's floor.
	Differs bool `json:"differs"`
}

// negligibleKL is a few times what separates BF16 from FP16. It stands in for a floor of zero.
const negligibleKL = 1e-4

// fewestPrompts is how many an interval needs.
const fewestPrompts = 2

// Compare is nil where the runs share too few prompts.
// It compares the replies that were asked alone, which batching has not disturbed.
func Compare(a, b []Prompt) *Comparison {
	var across, withinA, withinB []pair
	otherLengths := 0
	for _, ofA := range a {
		i := slices.IndexFunc(b, func(ofB Prompt) bool { return ofB.ID == ofA.ID })
		if i < 0 {
			continue
		}
		alone := pair{ofA.Replies[Alone], b[i].Replies[Alone]}
		across = append(across, alone)
		withinA = append(withinA, ofA.passes())
		withinB = append(withinB, b[i].passes())
		bothCounted := alone.a.InputTokens > 0 && alone.b.InputTokens > 0
		if bothCounted && alone.a.InputTokens != alone.b.InputTokens {
			otherLengths++
		}
	}
	if len(across) < fewestPrompts {
		return nil
	}
	byToken := haveLogprobs(across)
	c := Comparison{
		Prompts:       len(across),
		OtherTemplate: 2*otherLengths > len(across),
		Distance:      distance(across, byToken),
		FloorA:        distance(withinA, byToken),
		FloorB:        distance(withinB, byToken),
	}
	c.Differs = c.Distance.Disagreement.Low > c.FloorA.Disagreement.High
	if byToken && c.Distance.KL.Low > max(c.FloorA.KL.High, negligibleKL) {
		c.Differs = true
	}
	return &c
}

// Floor is the distance between a run's two passes. It is nil for too few prompts.
func Floor(prompts []Prompt) *Distance {
	own := Compare(prompts, prompts)
	if own == nil {
		return nil
	}
	return &own.FloorA
}

type pair struct{ a, b Reply }

func (p Prompt) passes() pair { return pair{p.Replies[Alone], p.Replies[Together]} }

// haveLogprobs asks it of most pairs, since an odd reply has tokens that do not spell it.
func haveLogprobs(pairs []pair) bool {
	var inA, inB bool
	lacking := 0
	for _, p := range pairs {
		if p.lacksLogprobs() {
			lacking++
		}
		inA = inA || len(p.a.Tokens) > 0
		inB = inB || len(p.b.Tokens) > 0
	}
	return inA && inB && 2*lacking < len(pairs)
}

func (p pair) lacksLogprobs() bool { return p.a.lacksLogprobs() || p.b.lacksLogprobs() }

func (r Reply) lacksLogprobs() bool { return len(r.Tokens) > 0 && len(r.Tokens[0].Top) == 0 }

func (r Reply) text() string {
	var text strings.Builder
	for _, token := range r.Tokens {
		text.WriteString(token.Text)
	}
	return text.String()
}

// characters returns the reply with a token for each character.
func (r Reply) characters() Reply {
	text := r.text()
	r.Tokens = nil
	for _, character := range text {
		r.Tokens = append(r.Tokens, results.Token{Text: string(character)})
	}
	return r
}

// A fraction is one prompt's part of a rate.
type fraction struct{ top, bottom float64 }

func distance(pairs []pair, byToken bool) (d Distance) {
	var partings, divergences []fraction
	for _, p := range pairs {
		if !byToken || p.lacksLogprobs() {
			p = pair{p.a.characters(), p.b.characters()}
		}
		parting, divergence := p.walk()
		if p.a.text() == p.b.text() { // engines may cut one text into different tokens
			parting.top = 0
		}
		partings = append(partings, parting)
		divergences = append(divergences, divergence)
	}
	d.Disagreement = estimate(partings)
	if byToken {
		d.KL = new(estimate(divergences))
	}
	return d
}

// walk stops at the first difference. Up to there, both replies have had the same context.
func (p pair) walk() (parting, divergence fraction) {
	shared := min(len(p.a.Tokens), len(p.b.Tokens))
	for i := range shared {
		a, b := p.a.Tokens[i], p.b.Tokens[i]
		parting.bottom++
		if len(a.Top) > 0 && len(b.Top) > 0 {
			divergence.bottom++
			divergence.top += kl(a.Top, b.Top)
		}
		bothShown := a.Text != "" && b.Text != "" // a mark, such as the end of a turn, has no text to differ in
		if bothShown && a.Text != b.Text {
			parting.top = 1
			return parting, divergence
		}
	}
	aEndsFirst := p.a.Ended && len(p.b.Tokens) > shared
	bEndsFirst := p.b.Ended && len(p.a.Tokens) > shared
	if aEndsFirst || bEndsFirst {
		parting.bottom++
		parting.top = 1
	}
	return parting, divergence
}

// leastRest keeps rounding in the logprobs from making the other tokens impossible.
const leastRest = 1e-6

// kl is over the tokens that both lists hold, and one bucket for all others. The true KL is no smaller.
func kl(a, b map[string]float64) (total float64) {
	restA, restB := 1.0, 1.0
	for _, text := range slices.Sorted(maps.Keys(a)) {
		inB, isShared := b[text]
		if isShared && a[text] <= 0 && inB <= 0 { // anything above is no log of a chance
			total += math.Exp(a[text]) * (a[text] - inB)
			restA -= math.Exp(a[text])
			restB -= math.Exp(inB)
		}
	}
	restA = max(restA, leastRest)
	restB = max(restB, leastRest)
	return max(0, total+restA*math.Log(restA/restB))
}

// estimate takes its error over prompts, since the positions of one reply are not independent.
func estimate(parts []fraction) Estimate {
	var total fraction
	for _, part := range parts {
		total.top += part.top
		total.bottom += part.bottom
	}
	if total.bottom == 0 {
		return Estimate{}
	}
	rate := total.top / total.bottom
	squares := 0.0
	for _, part := range parts {
		residual := part.top - rate*part.bottom
		squares += residual * residual
	}
	n := float64(len(parts))
	reach := stats.Normal95 * math.Sqrt(squares*n/(n-1)) / total.bottom
	return Estimate{Value: rate, Low: max(0, rate-reach), High: rate + reach}
}
