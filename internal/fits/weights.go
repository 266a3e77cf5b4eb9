package fits

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// formats are the ways in which a folder may hold the same weights. An engine loads only one.
var formats = []struct {
	index string
	files *regexp.Regexp
}{
	{"consolidated.safetensors.index.json", regexp.MustCompile(`^consolidated.*\.safetensors$`)},
	{"model.safetensors.index.json", regexp.MustCompile(`^[^/]+\.safetensors$`)},
	{"pytorch_model.bin.index.json", regexp.MustCompile(`^pytorch_model.*\.bin$`)},
}

// pointerBytes is more than Git leaves in place of a large file that it has not fetched.
const pointerBytes = 1024

// WeightBytes adds up the files that an engine loads. sizes lists the model's folder, and read reads a file of it.
func WeightBytes(sizes map[string]int64, read func(name string) ([]byte, error)) (int64, error) {
	for _, format := range formats {
		isOther := func(name string) bool { return !format.files.MatchString(name) }
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(sizes)), isOther)
		if len(names) == 0 {
			continue
		}
		if _, hasIndex := sizes[format.index]; hasIndex {
			indexed, err := indexedFiles(read, format.index)
			if err != nil {
				return 0, fmt.Errorf("%s: %w", format.index, err)
			}
			return addUp(sizes, indexed)
		}
		if strings.Contains(names[0], "-of-") {
			return 0, fmt.Errorf("%s is missing", format.index)
		}
		return addUp(sizes, names)
	}
	return 0, errors.New("there are no safetensors or PyTorch weights")
}

func indexedFiles(read func(string) ([]byte, error), name string) ([]string, error) {
	file, err := read(name)
	if err != nil {
		return nil, err
	}
	var index struct {
		FileOfTensor map[string]string `json:"weight_map"`
	}
	if json.Unmarshal(file, &index) != nil || len(index.FileOfTensor) == 0 {
		return nil, errors.New("cannot read which files hold the weights")
	}
	return slices.Compact(slices.Sorted(maps.Values(index.FileOfTensor))), nil
}

func addUp(sizes map[string]int64, names []string) (total int64, err error) {
	for _, name := range names {
		if sizes[name] < pointerBytes {
			return 0, fmt.Errorf("%s is missing, or not downloaded", name)
		}
		total += sizes[name]
	}
	return total, nil
}
