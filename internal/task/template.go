package task

import (
	"cmp"
	"regexp"
	"strings"

	"infercard/internal/dataset"
)

var placeholder = regexp.MustCompile(`\{\{\s*([^{}]+?)\s*\}\}`)

// ColumnsIn lists the columns that templates use.
func ColumnsIn(templates ...string) (columns []string) {
	for _, match := range placeholder.FindAllStringSubmatch(strings.Join(templates, "\n"), -1) {
		columns = append(columns, match[1])
	}
	return columns
}

// Fill replaces each {{column}} once. Braces in a row's own text stay as they are.
func Fill(template string, row dataset.Row) (text string, err error) {
	text = placeholder.ReplaceAllStringFunc(template, func(marker string) string {
		value, missing := row.String(strings.Trim(marker, "{} \t"))
		err = cmp.Or(err, missing)
		return value
	})
	return text, err
}
