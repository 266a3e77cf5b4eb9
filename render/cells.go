package render

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"infercard/internal/card"
	"infercard/internal/results"
	"infercard/render/internal/board"
)

// A setupRow is a line of any table of setups.
type setupRow struct {
	Rank, Title, Href, Detail string
	Colour                    int
	Flags                     []string
	Cells                     []cell
}

// A cell is a figure, and the small print under it.
type cell struct{ Text, Note, Class string }

func (s *site) rowFor(run *board.Digest, anchor string) setupRow {
	row := setupRow{
		Title:  run.Title(),
		Href:   cardPath(run.Run),
		Detail: card.Join(" · ", run.Hardware(), run.Engine(), run.Labels(), s.index.distinction(run.Run)),
		Colour: s.index.colour[run.Setup],
		Flags:  run.Flags(),
	}
	if anchor != "" {
		row.Href += "#" + anchor
	}
	return row
}

// theme/static/format.js repeats figure, dollars, capacity and rank. Like JavaScript they round
// a half up, which is why they use big.Rat: strconv rounds a half to even.

const (
	// wholeFrom is the figure from which no decimals are shown.
	wholeFrom = 100
	oneCent   = 0.01
	// roundsToADollar is the least that three decimals would show as 1.000.
	roundsToADollar = 0.9995
)

// figure gives three digits, or a whole number. 0 is not known.
func figure(value float64) string {
	if value == 0 {
		return card.Dash
	}
	if value >= wholeFrom {
		return card.Format("tok/s", math.Round(value))
	}
	// The decimal 1.005 is rounded, and not the float just below it.
	decimal, _ := new(big.Rat).SetString(strconv.FormatFloat(value, 'g', -1, 64))
	magnitude := int(math.Floor(math.Log10(value)))
	digits := decimal.FloatString(max(1, 2-magnitude))
	return strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
}

func dollars(value float64) string {
	switch {
	case value < oneCent || value >= wholeFrom:
		return figure(value)
	case value < roundsToADollar:
		return new(big.Rat).SetFloat64(value).FloatString(3)
	}
	return new(big.Rat).SetFloat64(value).FloatString(2)
}

func capacity(s board.Standing, isRate bool) string {
	return card.CapacityText(s.Capacity(), isRate, figure)
}

func rank(place int, tied bool) string {
	switch {
	case place == 0:
		return card.Dash
	case tied:
		return "=" + strconv.Itoa(place)
	}
	return strconv.Itoa(place)
}

func percent(share *float64) string {
	if share == nil {
		return card.Dash
	}
	return fmt.Sprintf("%.1f", *share*100)
}

// shape puts a workload into words.
func shape(p results.Protocol, batch int) string {
	parts := []string{lengthsInWords(p)}
	if batch > 0 {
		parts = append(parts, fmt.Sprint("batch ", batch))
	}
	if p.SharedPrefix > 0 {
		parts = append(parts, fmt.Sprint(p.SharedPrefix, " shared"))
	}
	if p.Images != "" {
		parts = append(parts, "images "+p.Images)
	}
	parts = append(parts, p.Endpoint, card.Profile{Protocol: p}.StartLabel())
	return card.Join(", ", parts...)
}

func lengthsInWords(p results.Protocol) string {
	if digest, isReplay := strings.CutPrefix(p.PromptSource, "replay:"); isReplay {
		return "Recorded prompts " + digest[:min(6, len(digest))]
	}
	input := cmp.Or(p.Input, "unknown")
	if p.IsEmbedding() {
		return fmt.Sprintf("Inputs of %s tokens", input)
	}
	return fmt.Sprintf("%s tokens in, %s out", input, cmp.Or(p.Output, "unknown"))
}
