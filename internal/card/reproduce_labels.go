package card

import (
	"maps"
	"slices"
)

// planLabels writes labels as a plan's inline table, or nothing where there are none.
func planLabels(labels map[string]string) string {
	if len(labels) == 0 {
		return ""
	}
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		fields = append(fields, quoted(name)+" = "+quoted(labels[name]))
	}
	return tomlInline(fields)
}
