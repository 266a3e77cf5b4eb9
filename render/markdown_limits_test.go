package render

import (
	"errors"
	"strings"
	"testing"
)

func TestAPageIsHeldToItsSizeAndDepth(t *testing.T) {
	repeat := strings.Repeat
	wideRow := repeat("|a", 1000) + "\n"
	for name, c := range map[string]struct{ page, want string }{
		"a long table":            {repeat("|a|b|\n", 10_000), ""},
		"text after a wide table": {wideRow + "\n" + repeat("a\n", 1000), ""},
		"short rows":              {wideRow + repeat("a\n", 1000), "cells"},
		"many lines":              {repeat("\n", maxMarkdownLines+1), "lines"},
		"deep by marks":           {repeat("> ", 65) + "a", "deep"},
		"deep by indent":          {repeat("\t", 65) + "- a", "deep"},
	} {
		_, err := checkSize(c.page)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAPageMayNotMakeTooMuchHTML(t *testing.T) {
	longTitle := `[a]: b "` + strings.Repeat("x", 100_000) + "\"\n\n"
	if _, err := convertMarkdown("a.md", longTitle+strings.Repeat("[a] ", 200)); !errors.Is(err, errTooLong) {
		t.Errorf("got %v", err)
	}
}
