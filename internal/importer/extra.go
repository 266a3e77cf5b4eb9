package importer

import (
	"fmt"
	"maps"
	"slices"

	"github.com/agnivade/levenshtein"

	"infercard/internal/badinput"
)

// namingColumns tell one result from another. Were a misspelt one left out, different results would merge.
var namingColumns = []string{
	"model", "revision", "precision", "hardware", "engine", "profile", "endpoint", "start", "task", "metric", "subject",
}

// An extraColumn is one that a table has, and a run has not.
type extraColumn struct {
	// refusal is the error for it, at its first row.
	refusal              error
	hasNumbers, hasWords bool
}

// extraColumns are a table's, by name.
type extraColumns map[string]*extraColumn

// add takes the cells that were left over from a part's row.
func (e extraColumns) add(p part, cells map[string]string) {
	for name, cell := range cells {
		if e[name] == nil {
			e[name] = &extraColumn{refusal: unknownColumn(p, name)}
		}
		switch {
		case isNull(cell):
		case anyNumber.MatchString(cell):
			e[name].hasNumbers = true
		default:
			e[name].hasWords = true
		}
	}
}

func unknownColumn(p part, name string) error {
	err := fmt.Errorf("%s: unknown column %q; %s", p.place, name, badinput.Suggest(name, p.columnNames()))
	if p.describesRun() {
		return fmt.Errorf("%w; a table of levels needs users or rate, and one of scores needs task", err)
	}
	return err
}

// settle leaves out people's remarks. It refuses figures, which may be ours under another name or unit.
func (e extraColumns) settle(path string, note func(string, ...any)) error {
	for _, name := range slices.Sorted(maps.Keys(e)) {
		column := e[name]
		holdsFigures := column.hasNumbers && !column.hasWords
		if holdsFigures || isMisspelt(name) {
			return column.refusal
		}
		note("%s: left out the column %.40q, which is none of a run's", path, name)
	}
	return nil
}

func isMisspelt(name string) bool {
	return slices.ContainsFunc(namingColumns, func(known string) bool {
		edits := levenshtein.ComputeDistance(name, known)
		return edits <= 2 && 2*edits < len(name)
	})
}
