package workload

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"infercard/internal/redact"
)

// maxNamedFields keeps a remark short, and its counts small, whatever a file holds.
const maxNamedFields = 40

// leftOut counts what a replay's file holds, and does not send.
type leftOut struct {
	noPrompt, noImage int // records
	// hasMore is set where the file has records past those that are used.
	hasMore bool
	turns   int
	// fields counts, for each name, the records that have it.
	fields      map[string]int
	otherFields int
}

func (l *leftOut) add(unsent unsent) {
	l.turns += unsent.turns
	slices.Sort(unsent.fields)
	for _, name := range slices.Compact(unsent.fields) {
		if l.fields[name] == 0 && len(l.fields) == maxNamedFields {
			l.otherFields++
			continue
		}
		if l.fields == nil {
			l.fields = map[string]int{}
		}
		l.fields[name]++
	}
}

func (l *leftOut) records(imageFolder string) string {
	return fmt.Sprintf("%d with no prompt and %d whose image is not under %s", l.noPrompt, l.noImage, imageFolder)
}

// parts lists what is missing from the records that are sent.
func (l *leftOut) parts() string {
	var parts []string
	if l.turns > 0 {
		parts = append(parts, fmt.Sprintf("turns outside the exchange that is replayed (%d)", l.turns))
	}
	for _, name := range slices.Sorted(maps.Keys(l.fields)) {
		public := redact.Redactor{}.Setting("", name) // a file may have a key where a name belongs
		parts = append(parts, fmt.Sprintf("%.40q (%d)", public, l.fields[name]))
	}
	if l.otherFields > 0 {
		parts = append(parts, fmt.Sprintf("other fields (%d)", l.otherFields))
	}
	return strings.Join(parts, ", ")
}
