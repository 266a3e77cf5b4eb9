package testenv

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Golden compares text with the file testdata/golden/NAME of the test's package.
// With INFERCARD_UPDATE_GOLDEN set, it writes that file instead.
func Golden(t testing.TB, name, got string) {
	t.Helper()
	SameAsFile(t, filepath.Join("testdata", "golden", name), got)
}

// SameAsFile is Golden for a file anywhere.
func SameAsFile(t testing.TB, path, got string) {
	t.Helper()
	if os.Getenv("INFERCARD_UPDATE_GOLDEN") != "" {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got == string(want) {
		return
	}
	at := firstDifference(got, string(want))
	line := 1 + strings.Count(got[:at], "\n")
	t.Errorf("%s:%d differs; if that is meant, run with INFERCARD_UPDATE_GOLDEN=1", path, line)
	t.Errorf(" got: %q", around(got, at))
	t.Errorf("want: %q", around(string(want), at))
}

func firstDifference(a, b string) int {
	shorter := min(len(a), len(b))
	for i := range shorter {
		if a[i] != b[i] {
			return i
		}
	}
	return shorter
}

func around(text string, at int) string {
	const context = 80
	from := max(0, at-context)
	to := min(len(text), at+context)
	return text[from:to]
}
