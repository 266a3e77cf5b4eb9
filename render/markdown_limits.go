package render

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// The limits on size and depth bound a conversion's memory. Many patterns cost the parser the square
// of their length, and no list of them is complete, so its time has a limit too.
const (
	maxMarkdownMiB    = 1
	maxMarkdownLines  = 20_000
	maxTableCells     = 220_000
	maxPageHTMLMiB    = 16
	maxConversionTime = 5 * time.Second
)

var (
	errTooSlow = tooCostly("it takes over %v", maxConversionTime)
	errTooLong = tooCostly("it makes over %d MiB of HTML", maxPageHTMLMiB)
)

func tooCostly(reason string, limit any) error {
	const remedy = "look for unclosed marks, or a huge table or link, or split the page"
	return fmt.Errorf("is too costly to convert: %s; %s", fmt.Sprintf(reason, limit), remedy)
}

// tooDeepLine matches a line that nests quotes or lists over 64 deep, by their marks or by its indent.
var tooDeepLine = regexp.MustCompile(`^(?:[ \t]*(?:>|` + listMark + `)){65}|^(?: {4}| {0,3}\t){65}[ \t]*` + listMark)

const listMark = `(?:[-*+]|\d+[.)])[ \t]`

// checkSize returns the line at which a page passes a limit.
func checkSize(markdown string) (number int, err error) {
	var columns, cells int
	for line := range strings.Lines(markdown) {
		number++
		// A table ends at a blank line, and a short row is filled to the width of those above it.
		columns = max(columns, strings.Count(line, "|"))
		if strings.Trim(line, " \t\n") == "" {
			columns = 0
		}
		cells += columns
		switch {
		case tooDeepLine.MatchString(line):
			return number, errors.New("nests quotes or lists over 64 deep; flatten them")
		case cells > maxTableCells:
			return number, tooCostly("its tables have over %d cells", maxTableCells)
		case number > maxMarkdownLines:
			return number, tooCostly("it has over %d lines", maxMarkdownLines)
		}
	}
	return number, nil
}

// limitedHTML collects a page, up to the limit.
type limitedHTML struct{ html bytes.Buffer }

func (w *limitedHTML) Write(data []byte) (int, error) {
	if w.html.Len()+len(data) > maxPageHTMLMiB<<20 {
		return 0, errTooLong
	}
	return w.html.Write(data)
}
