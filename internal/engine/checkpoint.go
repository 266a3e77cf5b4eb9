package engine

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ConfigFiles are the files in which a checkpoint may say that it is quantised, the usual one first.
func ConfigFiles() []string { return []string{"config.json", "hf_quant_config.json"} }

// A Quantisation is what a checkpoint says of its quantised weights.
type Quantisation struct {
	method string
	// formats has one entry, or several where layers differ.
	formats []numberFormat
}

// A numberFormat is how a weight is stored. Zero values are unknown.
type numberFormat struct {
	kind string // int or fp
	bits int
}

// quantisationConfig has the fields in which the common quantisers describe their work.
type quantisationConfig struct {
	Method    string `json:"quant_method"`
	Algorithm string `json:"quant_algo"`
	Bits      int    `json:"bits"`
	In4Bits   bool   `json:"load_in_4bit"`
	In8Bits   bool   `json:"load_in_8bit"`
	Groups    map[string]struct {
		Weights struct {
			Bits int    `json:"num_bits"`
			Type string `json:"type"`
		} `json:"weights"`
	} `json:"config_groups"`
}

type modelConfig struct {
	Usual    map[string]any `json:"quantization_config"`
	Older    map[string]any `json:"compression_config"`
	ModelOpt map[string]any `json:"quantization"`
	// Text is the language model inside one that also takes images.
	Text *modelConfig `json:"text_config"`
}

// ReadQuantisation reads one of ConfigFiles. It returns nil where the file names no quantisation.
func ReadQuantisation(file []byte) (*Quantisation, error) {
	// Python writes these, and JSON has no such numbers.
	file = notNumbers.ReplaceAll(file, []byte("null"))
	var model modelConfig
	err := json.Unmarshal(file, &model)
	if err != nil {
		return nil, err
	}
	for config := &model; config != nil; config = config.Text {
		for _, table := range []map[string]any{config.Usual, config.Older, config.ModelOpt} {
			if len(table) > 0 {
				return quantisationOf(table), nil
			}
		}
	}
	return nil, nil
}

var notNumbers = regexp.MustCompile(`-?\bInfinity\b|\bNaN\b`)

func quantisationOf(table map[string]any) *Quantisation {
	var config quantisationConfig
	encoded, _ := json.Marshal(table)    // it came from JSON
	_ = json.Unmarshal(encoded, &config) // a field of another type stays unknown
	q := &Quantisation{method: strings.ToLower(cmp.Or(config.Algorithm, config.Method))}
	for _, name := range slices.Sorted(maps.Keys(config.Groups)) {
		weights := config.Groups[name].Weights
		if weights.Bits > 0 {
			q.formats = append(q.formats, numberFormat{kind: formatNamed(weights.Type).kind, bits: weights.Bits})
		}
	}
	if len(q.formats) > 0 {
		return q
	}
	format := formatNamed(q.method)
	switch {
	case config.In4Bits:
		format.bits = 4
	case config.In8Bits:
		format.bits = 8
	case config.Bits > 0:
		format.bits = config.Bits
	}
	q.formats = []numberFormat{format}
	return q
}

var (
	bitsInName = regexp.MustCompile(`(?:float|fp|f|int|w|q)(\d+)`)
	kindInName = regexp.MustCompile(`(float|fp)|int|awq|gptq`)
)

// formatNamed reads what a name such as fp8, w4a16 or awq tells of the weights.
func formatNamed(name string) (format numberFormat) {
	bits := bitsInName.FindStringSubmatch(name)
	if bits != nil {
		format.bits = parseCount(bits[1])
	}
	// In w4afp8 and the like, what follows the weights' bits is of the activations.
	if bits != nil && bits[0][0] == 'w' {
		return format
	}
	kind := kindInName.FindStringSubmatch(name)
	switch {
	case kind == nil:
	case kind[1] != "":
		format.kind = "fp"
	default:
		format.kind = "int"
	}
	return format
}

// Allows reports whether a precision may be the name of these weights.
func (q *Quantisation) Allows(precision string) bool {
	named := formatNamed(precision)
	if named.bits >= 16 {
		return false
	}
	return slices.ContainsFunc(q.formats, func(stored numberFormat) bool {
		return mayBeSame(named.kind, stored.kind) && mayBeSame(named.bits, stored.bits)
	})
}

func mayBeSame[T comparable](a, b T) bool {
	var unknown T
	return a == unknown || b == unknown || a == b
}

// Precision is a name that the weights allow.
func (q *Quantisation) Precision() string {
	format := q.formats[0]
	if format.kind == "" || format.bits == 0 {
		return cmp.Or(q.method, "quantised")
	}
	return format.kind + strconv.Itoa(format.bits)
}
