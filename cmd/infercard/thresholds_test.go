package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/testenv"
)

// thresholdFiles are those whose constants decide a verdict, a warning, a search or a comparison.
var thresholdFiles = []struct{ title, pattern string }{
	{"Verdicts and capacity", "internal/slo/*.go"},
	{"Warnings and ranks", "internal/judge/*.go"},
	{"The search", "collect/internal/search/*.go"},
	{"The end of a level", "collect/internal/load/ending.go"},
	{"Comparisons", "internal/compare/*.go"},
}

func thresholdReference(t *testing.T) string {
	page := "# Thresholds\n\n" + generatedNote + "\n## Kinds of load\n\n"
	page += "| Load | A pass and a fail are close enough within | A search climbs to |\n|---|---|--:|\n"
	kinds := []results.LoadKind{results.UsersLoad, results.PeopleLoad, results.RateLoad, results.SpeedLoad}
	for _, kind := range kinds {
		gap := figure.Brief(100*judge.RateGap) + "%"
		if kind.Step > 0 {
			gap += ", or " + figure.Brief(kind.Step)
		}
		page += fmt.Sprintf("| %s | %s | %s |\n", kind.Axis, gap, figure.Brief(kind.Ceiling))
	}
	for _, group := range thresholdFiles {
		page += "\n## " + group.title + "\n\n| Values | Meaning |\n|---|---|\n"
		files, _ := filepath.Glob(filepath.Join(testenv.Root(), group.pattern))
		for _, file := range files {
			if !strings.HasSuffix(file, "_test.go") {
				page += thresholdRows(t, file)
			}
		}
	}
	return page
}

// thresholdRows has a row for each comment on numeric constants, with those that it explains.
func thresholdRows(t *testing.T, file string) (rows string) {
	parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	for _, declaration := range parsed.Decls {
		block, isBlock := declaration.(*ast.GenDecl)
		if !isBlock || block.Tok != token.CONST {
			continue
		}
		comment := block.Doc
		var values []string
		endRow := func() {
			if comment != nil && len(values) > 0 {
				meaning := strings.Join(strings.Fields(comment.Text()), " ")
				if name, value, _ := strings.Cut(values[0], " = "); len(values) == 1 {
					values[0] = value
					meaning = strings.Replace(meaning, strings.Trim(name, "`")+" ", "This ", 1)
				}
				rows += fmt.Sprintf("| %s | %s |\n", strings.Join(values, ", "), meaning)
			}
			values = nil
		}
		for _, spec := range block.Specs {
			constant := spec.(*ast.ValueSpec)
			if constant.Doc != nil {
				endRow()
				comment = constant.Doc
			}
			if len(constant.Values) == 1 {
				if value := types.ExprString(constant.Values[0]); unicode.IsDigit(rune(value[0])) {
					values = append(values, fmt.Sprintf("`%s` = %s", constant.Names[0], value))
				}
			}
		}
		endRow()
	}
	return rows
}
