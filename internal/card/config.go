package card

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"infercard/internal/figure"
	"infercard/internal/results"
)

// A Fact is a line of the configuration block.
type Fact struct{ Label, Value string }

// Configuration lists what was measured. The main facts are always there, with a dash if unknown.
func (c Card) Configuration() []Fact {
	run := c.Run
	stored := func(name string) Fact {
		column := results.ColumnNamed[results.Run](name)
		return Fact{column.Label, figure.Text(column, &run)}
	}
	facts := []Fact{
		{"Model", figure.Join(" @ ", run.Model, ShortHash(run.Revision))},
		{"Precision", strings.ToUpper(run.Precision)},
		{"Max model length", strings.TrimSuffix(stored("max_len").Value, " tokens")},
		{"Thinking mode", onOff(run.Thinking)},
		{"Machine", c.machineText()},
		{"Engine", c.Engine()},
		{"Driver / CUDA", figure.Join(" / ", run.Driver, run.CUDA)},
		stored("kv_cache_tokens"),
		{"Parallelism", parallelism(run)},
		{"Price", c.Price()},
		{"Git commit", ShortHash(run.GitCommit)},
		{"Run date", c.Date()},
	}
	for i := range facts {
		facts[i].Value = cmp.Or(facts[i].Value, figure.Dash)
	}
	extras := []Fact{
		{"Labels", c.Labels()},
		stored("path_digest"),
		stored("gpu_name"),
		stored("replicas"),
		stored("slots"),
		stored("startup_s"),
		{"Settings", c.Settings()},
		stored("body"),
		stored("unpublished"),
		stored("tool"),
		stored("run_id"),
	}
	for _, extra := range extras {
		if extra.Value != figure.Dash && extra.Value != "" {
			facts = append(facts, extra)
		}
	}
	for _, edit := range run.Edits {
		day, _, _ := strings.Cut(edit.At, "T")
		from, to := cmp.Or(edit.From, figure.Dash), cmp.Or(edit.To, figure.Dash)
		change := fmt.Sprintf("%s, from %s to %s", edit.Column, from, to)
		facts = append(facts, Fact{"Edited " + day, change})
	}
	return facts
}

var revisionFlag = regexp.MustCompile(`--revision[ =](\S+)`)

// LaunchNote says so where the launch command names a branch, which may since have moved.
func (c Card) LaunchNote() string {
	named := revisionFlag.FindStringSubmatch(c.Run.LaunchCommand)
	if named == nil || c.Run.Revision == "" || strings.HasPrefix(named[1], ShortHash(c.Run.Revision)) {
		return ""
	}
	return fmt.Sprintf("%s may have moved since. For the same weights, give --revision %s.", named[1], c.Run.Revision)
}

// Engine names the engine and its version.
func (c Card) Engine() string { return figure.Join(" ", c.engine.Label, c.Run.EngineVersion) }

// Price gives the price with its kind and date, or nothing.
func (c Card) Price() string {
	if c.Run.TokenPrice.IsSet() {
		return figure.Join(" on ", TokenPriceText(c.Run.TokenPrice)+" tokens", c.Run.PriceDate)
	}
	if c.Run.PricePerHour == nil {
		return ""
	}
	price := figure.Join(" ", figure.Format("USD/h", *c.Run.PricePerHour), c.spotMark())
	if c.Run.Replicas != nil {
		price += fmt.Sprintf(" for all %d replicas", *c.Run.Replicas)
	}
	if c.HasExamplePrice() {
		price += " (example)"
	}
	return figure.Join(" on ", price, c.Run.PriceDate)
}

// Settings lists the engine's other settings.
func (c Card) Settings() string { return assignments(c.Run.SettingsMap()) }

// Labels lists the user's labels.
func (c Card) Labels() string { return assignments(c.Run.Labels) }

func assignments(values map[string]string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		parts = append(parts, figure.Join("=", name, values[name]))
	}
	return strings.Join(parts, ", ")
}

func (c Card) machineText() string {
	if c.Run.Machine == "" {
		return ""
	}
	return figure.Join(" ", c.Run.Machine, c.spotMark())
}

func (c Card) spotMark() string {
	if results.OrZero(c.Run.Spot) {
		return "(spot)"
	}
	return ""
}

func onOff(value *bool) string {
	switch {
	case value == nil:
		return ""
	case *value:
		return "On"
	}
	return "Off"
}

// parallelism lists the degrees that are known, such as "TP4 PP2".
func parallelism(run results.Run) string {
	degree := func(kind string, n *int) string {
		if n == nil {
			return ""
		}
		return fmt.Sprintf("%s%d", kind, *n)
	}
	return figure.Join(" ", degree("TP", run.TP), degree("PP", run.PP), degree("DP", run.DP), degree("EP", run.EP))
}

var longHash = regexp.MustCompile(`\b([0-9a-f]{12})[0-9a-f]{28,}\b`)

// ShortHash cuts each commit or SHA-256 in the text to 12 digits.
func ShortHash(text string) string { return longHash.ReplaceAllString(text, "$1") }

// TokenPriceText is empty for a run that is not of an API.
func TokenPriceText(price results.TokenPrice) string {
	if !price.IsSet() {
		return ""
	}
	rate := func(usd *float64, kind string) string {
		if usd == nil {
			return ""
		}
		return "$" + figure.Trimmed(*usd, 4) + " " + kind
	}
	rates := figure.Join(", ",
		rate(price.Input, "in"),
		rate(price.CachedInput, "cached"),
		rate(price.CacheWrite, "cache write"),
		rate(price.Output, "out"),
	)
	return rates + " per 1M"
}
