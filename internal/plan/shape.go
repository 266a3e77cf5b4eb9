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
	if _, isTable := value.(table); !isTable {
		n, err := tokenCount(value)
		return workload.Fixed(n), err
	}
	fields, err := fieldsOf(value, tokenCount, "mean", "sd", "min", "max")
	if err != nil {
		return workload.Length{}, err
	}
	mean, sd := fields["mean"], fields["sd"]
	least, most := max(1, fields["min"]), fields["max"]
	switch {
	case mean > 0 && sd > 0:
		return workload.Length{Mean: mean, SD: sd, Min: least, Max: most}, nil
	case mean == 0 && sd == 0 && most > 0:
		return workload.Uniform(least, most), nil
	}
	return workload.Length{}, errKindOfLength
}

var errKindOfLength = errors.New("needs mean and sd for a normal length, or min and max alone for a uniform one")

func image(value any) (workload.Image, error) {
	fields, err := fieldsOf(value, whole(1, maxCount), "width", "height", "count")
	return workload.Image{Width: fields["width"], Height: fields["height"], Count: cmp.Or(fields["count"], 1)}, err
}

func replay(value any) (*workload.Replay, error) {
	if file, ok := value.(string); ok {
		value = table{"file": file}
	}
	switches := map[string]bool{"conversations": false, "recorded_lengths": false}
	if written, isTable := value.(table); isTable {
		rest := maps.Clone(written)
		for name := range switches {
			if written[name] == nil {
				continue
			}
			var err error
			if switches[name], err = boolean(written[name]); err != nil {
				return nil, fmt.Errorf("%s %w", name, err)
			}
			delete(rest, name)
		}
		value = rest
	}
	fields, err := fieldsOf(value, word, "file", "images", "template", "conversations", "recorded_lengths")
	switch {
	case err == nil && fields["file"] == "":
		err = errors.New(`needs file, such as { file = "prompts.jsonl" }`)
	case err == nil && fields["template"] != "" && !strings.Contains(fields["template"], "{{prompt}}"):
		err = errors.New("its template must hold {{prompt}}")
	}
	return &workload.Replay{
		File:            fields["file"],
		Images:          fields["images"],
		Template:        fields["template"],
		Conversations:   switches["conversations"],
		RecordedLengths: switches["recorded_lengths"],
	}, err
}

// scenario sets a profile's shape from genai-bench's notation. A table's other keys refine it.
func scenario(value any) (change, error) {
	written, err := text(value)
	if err != nil {
		return nil, err
	}
	shape, err := workload.Parse(written)
	return func(d *draft) {
		own := &d.profile.Shape
		own.Input = cmp.Or(own.Input, shape.Input)
		own.Output = cmp.Or(own.Output, shape.Output)
		own.Image = cmp.Or(own.Image, shape.Image)
		own.Replay = cmp.Or(own.Replay, shape.Replay)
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
