package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/llm"
	"infercard/internal/workload"
)

// fieldsOf reads a small table whose keys are all known.
func fieldsOf[T any](value any, read reader[T], known ...string) (map[string]T, error) {
	fields, err := tableOf(read)(value)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(known, name) {
			err = errors.Join(err, fmt.Errorf("unknown key %s; %s", name, badinput.Suggest(name, known)))
		}
	}
	return fields, err
}

// length reads 128, { min, max }, or { mean, sd } with optional bounds.
func length(value any) (workload.Length, error) {
	tokens := whole(1, workload.MaxTokens)
	if _, isTable := value.(table); !isTable {
		n, err := tokens(value)
		return workload.Fixed(n), err
	}
	f, err := fieldsOf(value, tokens, "mean", "sd", "min", "max")
	switch {
	case err != nil:
		return workload.Length{}, err
	case f["mean"] > 0 && f["sd"] > 0:
		return workload.Length{Mean: f["mean"], SD: f["sd"], Min: max(1, f["min"]), Max: f["max"]}, nil
	case f["max"] > 0 && f["mean"]+f["sd"] == 0:
		return workload.Uniform(max(1, f["min"]), f["max"]), nil
	}
	return workload.Length{}, errors.New("needs mean and sd for a normal length, or min and max alone for a uniform one")
}

func picture(value any) (workload.Image, error) {
	f, err := fieldsOf(value, whole(1, maxCount), "width", "height", "count")
	return workload.Image{Width: f["width"], Height: f["height"], Count: cmp.Or(f["count"], 1)}, err
}

func replay(value any) (*workload.Replay, error) {
	if file, ok := value.(string); ok {
		value = table{"file": file}
	}
	f, err := fieldsOf(value, word, "file", "images", "template")
	switch {
	case err == nil && f["file"] == "":
		err = errors.New(`needs file, such as { file = "prompts.jsonl" }`)
	case err == nil && f["template"] != "" && !strings.Contains(f["template"], "{{prompt}}"):
		err = errors.New("its template must hold {{prompt}}")
	}
	return &workload.Replay{File: f["file"], Images: f["images"], Template: f["template"]}, err
}

// scenario sets a profile's shape from genai-bench's notation. A table's other keys refine it.
func scenario(value any) (change, error) {
	written, err := text(value)
	if err != nil {
		return nil, err
	}
	shape, err := workload.Parse(written)
	return func(d *draft) {
		own := &d.load.Shape
		own.Input, own.Output, own.Image = cmp.Or(own.Input, shape.Input), cmp.Or(own.Output, shape.Output), cmp.Or(own.Image, shape.Image)
		own.Endpoint = endpointOf(shape, own.Endpoint)
	}, err
}

// endpointOf lets a setting choose how to generate, and never turns embeddings into chat.
func endpointOf(shape workload.Shape, set string) string {
	if shape.Endpoint == llm.Embeddings {
		return llm.Embeddings
	}
	return cmp.Or(set, llm.Chat)
}
