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
	"infercard/internal/slo"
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

func (s *site) rowFor(run *board.Run, anchor string) setupRow {
	row := setupRow{Title: run.Title(), Href: cardPath(run.Run), Colour: s.index.colour[run.Setup], Flags: run.Flags()}
	if row.Detail = card.Join(" · ", run.Hardware(), run.Engine(), s.index.distinction(run.Run)); anchor != "" {
		row.Href += "#" + anchor
	}
	return row
}

// These print as theme/static/format.js does.

// figure gives three digits, or a whole number. 0 is not known.
func figure(value float64) string {
	if value == 0 {
		return card.Dash
	}
	if value >= 100 {
		return card.Format("tok/s", math.Round(value))
	}
	// JavaScript rounds a half up, where strconv rounds it to even.
	typed, _ := new(big.Rat).SetString(strconv.FormatFloat(value, 'g', -1, 64))
	digits := typed.FloatString(max(1, 2-int(math.Floor(math.Log10(value)))))
	return strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
}

func dollars(value float64) string {
	switch {
	case value < 0.01 || value >= 100:
		return figure(value)
	case value < 0.9995:
		return new(big.Rat).SetFloat64(value).FloatString(3)
	}
	return new(big.Rat).SetFloat64(value).FloatString(2)
}

func capacity(s board.Standing, rates bool) string {
	gap := float64(slo.UserGap)
	if rates {
		gap = slo.RateGap * s.Max
	}
	switch {
	case !s.Judged:
		return card.Dash
	case s.FirstFail == 0:
		return "≥ " + figure(s.Max)
	case s.FirstFail-s.Max <= gap && s.Max == 0:
		return "0"
	case s.FirstFail-s.Max <= gap:
		return figure(s.Max)
	case s.Max == 0:
		return "< " + figure(s.FirstFail)
	}
	return "≥ " + figure(s.Max) + ", < " + figure(s.FirstFail)
}

func rank(place int, tied bool) string {
	if place == 0 {
		return card.Dash
	}
	return map[bool]string{true: "="}[tied] + strconv.Itoa(place)
}

func percent(share *float64) string {
	if share == nil {
		return card.Dash
	}
	return fmt.Sprintf("%.1f", 100**share)
}

// shape puts a workload into words.
func shape(p results.Protocol, batch int) string {
	lengths := fmt.Sprintf("%s tokens in, %s out", cmp.Or(p.Input, "unknown"), cmp.Or(p.Output, "unknown"))
	pace := cmp.Or(p.Start, "unknown") + " start"
	var extras []string
	if p.IsEmbedding() {
		lengths = fmt.Sprintf("Inputs of %s tokens", cmp.Or(p.Input, "unknown"))
	}
	if digest, replays := strings.CutPrefix(p.PromptSource, "replay:"); replays {
		lengths = "Recorded prompts " + digest[:min(6, len(digest))]
	}
	if batch > 0 {
		extras = append(extras, fmt.Sprint("batch ", batch))
	}
	if p.SharedPrefix > 0 {
		extras = append(extras, fmt.Sprint(p.SharedPrefix, " shared"))
	}
	if p.Images != "" {
		extras = append(extras, "images "+p.Images)
	}
	if p.IsOpen() {
		pace = p.Arrivals + " arrivals"
	}
	return card.Join(", ", append(append([]string{lengths}, extras...), p.Endpoint, pace)...)
}
