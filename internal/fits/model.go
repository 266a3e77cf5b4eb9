// Package fits estimates whether a model's weights and context fit its GPUs. Its errors say why that is not known.
package fits

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

// A Model is what config.json says of a model's use of memory.
type Model struct {
	layers, slidingLayers, window int
	heads, kvHeads, headSize      int
	// latentSize is what a layer of MLA keeps of a token, or 0.
	latentSize int
	// longest is the most context that an engine allows, or 0 where the config does not say.
	longest               int
	isFloat32             bool
	hasExperts, hasVision bool
}

// A config is a table of config.json. A key that is absent, null or of another type reads as zero.
type config map[string]any

// number is the value of the first key that has one.
func (c config) number(keys ...string) int {
	for _, key := range keys {
		if value, _ := c[key].(float64); value >= 1 && value <= math.MaxInt32 {
			return int(value)
		}
	}
	return 0
}

func (c config) text(key string) string {
	value, _ := c[key].(string)
	return value
}

func (c config) table(key string) config {
	value, _ := c[key].(map[string]any)
	return value
}

// familyDefaults holds what transformers fills in, and the published configs of these families leave out.
var familyDefaults = map[string]config{
	"gemma":  {"head_dim": 256.0},
	"gemma2": {"head_dim": 256.0, "sliding_window_pattern": 2.0},
	"gemma3_text": {
		"head_dim": 256.0, "num_attention_heads": 8.0, "num_key_value_heads": 4.0,
		"sliding_window_pattern": 6.0, "max_position_embeddings": 131072.0,
	},
}

// slideThroughout lists the families in which a window, if there is one, holds for every layer.
var slideThroughout = []string{"mistral", "mixtral", "phi3", "starcoder2"}

// otherCache matches keys that tell of layers with a state, or a cache of another shape.
var otherCache = regexp.MustCompile(`mamba|ssm_|^linear_|hybrid|^conv_|block_(configs|types?)$|attn_(layer|type)|` +
	`^index_topk|compress_ratio|kv_shared|cross_attention_layers|chunk_size$|^(global|swa)_head|multi_query|` +
	`^num_kv_heads|_per_layer$|is_encoder_decoder`)

// ReadModel reads a config.json.
func ReadModel(file []byte) (Model, error) {
	var outer config
	if err := json.Unmarshal(file, &outer); err != nil {
		return Model{}, fmt.Errorf("config.json: %w", err)
	}
	inner := outer
	if outer.table("text_config") != nil {
		inner = outer.table("text_config")
	}
	c := config{}
	maps.Copy(c, familyDefaults[inner.text("model_type")])
	maps.Copy(c, inner)
	for _, key := range slices.Sorted(maps.Keys(c)) {
		isSet := c[key] != nil && c[key] != false && c[key] != 0.0
		if isSet && otherCache.MatchString(key) {
			return Model{}, fmt.Errorf("config.json has %s, and that kind of layer is not covered", key)
		}
	}
	heads := c.number("num_attention_heads", "n_head")
	dtype := cmp.Or(outer.text("dtype"), outer.text("torch_dtype"), c.text("dtype"), c.text("torch_dtype"))
	m := Model{
		layers:     c.number("num_hidden_layers", "n_layer"),
		heads:      heads,
		kvHeads:    cmp.Or(c.number("num_key_value_heads"), heads),
		headSize:   cmp.Or(c.number("head_dim"), c.number("hidden_size", "n_embd")/max(1, heads)),
		window:     c.number("sliding_window"),
		longest:    c.longestContext(),
		isFloat32:  dtype == "float32",
		hasExperts: c.number("num_experts", "num_local_experts", "n_routed_experts", "moe_num_experts") > 1,
		hasVision:  outer.table("vision_config") != nil,
	}
	if rank := c.number("kv_lora_rank"); rank > 0 {
		m.latentSize = rank + c.number("qk_rope_head_dim")
	}
	if m.layers == 0 || heads == 0 || m.headSize == 0 {
		return Model{}, errors.New("config.json does not give the layers, the attention heads and their size")
	}
	var err error
	m.slidingLayers, err = c.countSliding(m)
	return m, err
}

func (c config) countSliding(m Model) (sliding int, err error) {
	kinds, _ := c["layer_types"].([]any)
	for _, kind := range kinds {
		if kind == "sliding_attention" {
			sliding++
		} else if kind != "full_attention" {
			return 0, fmt.Errorf("config.json has layers of %v, which are not covered", kind)
		}
	}
	period := c.number("sliding_window_pattern", "_sliding_window_pattern")
	windowHoldsAll := m.longest > 0 && m.window >= m.longest
	switch {
	case m.window == 0 || windowHoldsAll || c["use_sliding_window"] == false:
		return 0, nil
	case len(kinds) == m.layers:
		return sliding, nil
	case period > 0: // the last layer of each period is a full one
		return m.layers - m.layers/period, nil
	case slices.Contains(slideThroughout, c.text("model_type")):
		return m.layers, nil
	}
	return 0, errors.New("config.json does not say which layers have the sliding window")
}

// longestContext follows vLLM, for which some kinds of RoPE scaling stretch the positions.
func (c config) longestContext() int {
	longest := c.number("max_position_embeddings", "n_positions")
	rope := c.table("rope_scaling")
	if rope == nil {
		rope = c.table("rope_parameters")
	}
	factor, _ := rope["factor"].(float64)
	switch cmp.Or(rope.text("rope_type"), rope.text("type")) {
	case "yarn":
		longest = cmp.Or(rope.number("original_max_position_embeddings"), longest)
	case "linear", "dynamic":
	default:
		return longest
	}
	if strings.HasPrefix(c.text("model_type"), "gemma3") { // its figure is stretched already
		return longest
	}
	return int(min(float64(longest)*max(1, factor), math.MaxInt32))
}
