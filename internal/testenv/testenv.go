// Package testenv finds what some tests need from outside the repository. Where
// it is absent a test skips, unless INFERCARD_STRICT is set, as it is in CI.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Missing skips the test for want of something, or fails it in strict mode.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("INFERCARD_STRICT") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Root is the repository's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Shared returns a path in the folder of third-party test data beside the checkout.
func Shared(t testing.TB, path string) string {
	t.Helper()
	path = filepath.Join(Root(), "..", "shared", path)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "needs third-party test data: %v", err)
	}
	return path
}

// Program returns the first of the programs that is on PATH.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, "needs %s on PATH", names[0])
	return ""
}
