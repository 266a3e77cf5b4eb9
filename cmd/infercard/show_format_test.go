package main

import (
	"path/filepath"
	"strings"
	"testing"

	"infercard/internal/testenv"
)

func TestShowPrintsEachFormat(t *testing.T) {
	f := newFolder(t)
	stored := filepath.Join(testenv.Root(), "cmd", "infercard", "testdata", "format-1")
	for format, opening := range map[string]string{"text": "SmolLM2", "markdown": "## SmolLM2", "json": "{"} {
		out, _ := f.run(exitDone, "show 2qzbjf --format", format, "--results", stored)
		if !strings.HasPrefix(out, opening) {
			t.Errorf("--format %s gave %.80q", format, out)
		}
	}
	f.run(exitBadInput, "show 2qzbjf --wrong --format markdown --results", stored)
}
