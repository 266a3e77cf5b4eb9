package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTooFewDescriptorsAreReportedBeforeTheRun(t *testing.T) {
	f := newFolder(t)
	collect := f.startUnder("-n 128", "collect --url 127.0.0.1:1 --users 500")
	_, stderr := f.wait(collect, exitBadInput)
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
	cases := map[string]struct {
		file, text string
		size       int64 // of a file of zeros, which takes no disk
		line, want string
	}{
		"a large plan": {
			file: "infercard.toml",
			size: 4 << 30,
			line: "collect",
			want: "limit of 1 MiB",
		},
		"a deep plan": {
			file: "infercard.toml",
			text: "a = " + repeat("[", mebibyte-9),
			line: "collect",
			want: "64 deep",
		},
		"a long key": {
			file: "infercard.toml",
			text: repeat("a.", mebibyte/2-9) + "a = 1",
			line: "collect",
			want: "64 deep",
		},
		"a deep task": {
			file: "t.toml",
			text: "a = " + repeat("{a=", mebibyte/4),
			line: score,
			want: "64 deep",
		},
		"a large dataset": {
			file: "d.jsonl",
			size: 3 << 30,
			line: score,
			want: "over 2 GiB",
		},
		"a long record": {
			file: "d.jsonl",
			text: `{"q":"` + repeat("x", 40*mebibyte),
			line: score,
			want: "over 16 MiB",
		},
		"a deep record": {
			file: "d.jsonl",
			text: repeat(`{"q":`, mebibyte),
			line: score,
			want: "depth",
		},
		"an open quote": {
			file: "d.csv",
			text: "q,answer\n\"" + repeat("x\n", 20*mebibyte),
			line: score,
			want: "over 16 MiB",
		},
		"a large page": {
			file: "content/a.md",
			size: 4 << 30,
			line: "render",
			want: "limit of 1 MiB",
		},
		"a deep page": {
			file: "content/a.md",
			text: repeat(">", mebibyte),
			line: "render",
			want: "deep",
		},
		"a large report": {
			file: "r.json",
			size: 4 << 30,
			line: "import r.json",
			want: "limit of 256 MiB",
		},
		"a deep report": {
			file: "r.json",
			text: repeat("[", mebibyte),
			line: "import r.json",
			want: "64 deep",
		},
		"a long table": {
			file: "r.csv",
			text: "users\n" + repeat("1\n", mebibyte),
			line: "import r.csv",
			want: "10000 rows",
		},
		"a large run": {
			file: "content/results/a/run.parquet",
			size: 3 << 30,
			line: "render",
			want: "at most 2 GiB",
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.write("t.toml", task+"'"+c.file+"'")
			f.write("replies.jsonl", "{}")
			f.write(c.file, c.text)
			if c.size > 0 {
				if err := os.Truncate(filepath.Join(f.dir, c.file), c.size); err != nil {
					t.Fatal(err)
				}
			}
			_, stderr := f.wait(f.startUnder(memoryCap, c.line), exitBadInput)
			contains(t, stderr, filepath.Base(c.file), c.want)
		})
	}
}
