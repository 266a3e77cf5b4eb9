package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTooFewDescriptorsAreReportedBeforeTheRun(t *testing.T) {
	f := newFolder(t)
	_, stderr := f.wait(f.startUnder("-n 128", "collect --url 127.0.0.1:1 --users 500"), exitBadInput)
	contains(t, stderr, "500 users need", "ulimit -n")
}

func TestWhatIsPastALimitIsRefusedWithinLittleMemory(t *testing.T) {
	const (
		mebibyte  = 1 << 20
		memoryCap = "-d 400000" // KiB
		task      = "prompt = '{{q}}'\nscorer = 'exact'\ndataset.file = "
		score     = "score --task t.toml replies.jsonl"
	)
	repeat := strings.Repeat
	for name, c := range map[string]struct {
		file, text string
		size       int64 // of a file of zeros, which takes no disk
		line, want string
	}{
		"a large plan":    {"infercard.toml", "", 4 << 30, "collect", "limit of 1 MiB"},
		"a deep plan":     {"infercard.toml", "a = " + repeat("[", mebibyte-9), 0, "collect", "64 deep"},
		"a long key":      {"infercard.toml", repeat("a.", mebibyte/2-9) + "a = 1", 0, "collect", "64 deep"},
		"a deep task":     {"t.toml", "a = " + repeat("{a=", mebibyte/4), 0, score, "64 deep"},
		"a large dataset": {"d.jsonl", "", 3 << 30, score, "over 2 GiB"},
		"a long record":   {"d.jsonl", `{"q":"` + repeat("x", 40*mebibyte), 0, score, "over 16 MiB"},
		"a deep record":   {"d.jsonl", repeat(`{"q":`, mebibyte), 0, score, "depth"},
		"an open quote":   {"d.csv", "q,answer\n\"" + repeat("x\n", 20*mebibyte), 0, score, "over 16 MiB"},
		"a large page":    {"content/a.md", "", 4 << 30, "render", "limit of 1 MiB"},
		"a deep page":     {"content/a.md", repeat(">", mebibyte), 0, "render", "deep"},
		"a large report":  {"r.json", "", 4 << 30, "import r.json", "limit of 256 MiB"},
		"a deep report":   {"r.json", repeat("[", mebibyte), 0, "import r.json", "64 deep"},
		"a long table":    {"r.csv", "users\n" + repeat("1\n", mebibyte), 0, "import r.csv", "10000 rows"},
		"a large run":     {"content/results/a/run.parquet", "", 3 << 30, "render", "at most 2 GiB"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.write("t.toml", task+"'"+c.file+"'")
			f.write("replies.jsonl", "{}")
			if f.write(c.file, c.text); c.size > 0 {
				if err := os.Truncate(filepath.Join(f.dir, c.file), c.size); err != nil {
					t.Fatal(err)
				}
			}
			_, stderr := f.wait(f.startUnder(memoryCap, c.line), exitBadInput)
			contains(t, stderr, filepath.Base(c.file), c.want)
		})
	}
}
