package hub

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

const commit = "0123456789abcdef0123456789abcdef01234567"

// localHub needs a token, and sends downloads on to storage that must not see it.
func localHub(t *testing.T) Hub {
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token reached the storage")
		}
		fmt.Fprint(w, "rows")
	}))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch name := path.Base(r.URL.Path); {
		case r.Header.Get("Authorization") != "Bearer secret":
			w.Header().Set("X-Error-Code", "GatedRepo")
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/api/models/o/m/revision/main":
			fmt.Fprintf(w, `{"sha":%q}`, commit)
		case name == "c# 100%.csv":
			http.Redirect(w, r, storage.URL, http.StatusFound)
		case name == "cut":
			w.Header().Set("Content-Length", "9")
			fmt.Fprint(w, "rows")
		default:
			w.Header().Set("X-Error-Code", "EntryNotFound")
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(storage.Close)
	t.Cleanup(server.Close)
	return Hub{Endpoint: server.URL, Token: "secret", Cache: t.TempDir()}
}

func TestDownloadThenWorkOffline(t *testing.T) {
	h := localHub(t)
	file := File{"o/d", commit, "test/c# 100%.csv", fmt.Sprintf("%x", sha256.Sum256([]byte("rows")))}
	var heard int64
	for _, h.Offline = range []bool{false, true} {
		cached, err := h.Download(t.Context(), file, func(_ string, done, _ int64) { heard += done })
		if content, _ := os.ReadFile(cached); err != nil || string(content) != "rows" || heard != 4 {
			t.Errorf("offline %v: got %q after %d bytes, %v", h.Offline, content, heard, err)
		}
	}
	if _, err := h.Download(t.Context(), File{"o/d", commit, "other", ""}, nil); !errors.Is(err, ErrOffline) {
		t.Errorf("got %v", err)
	}
}

func TestFailedDownloadLeavesNothing(t *testing.T) {
	h := localHub(t)
	for want, file := range map[string]File{
		"SHA-256":               {"o/d", commit, "c# 100%.csv", "00"},
		"unexpected EOF":        {"o/d", commit, "cut", ""},
		"no such file":          {"o/d", commit, "absent", ""},
		"40 hex digits":         {"o/d", "main", "a", ""},
		"OWNER/NAME":            {"../d", commit, "a", ""},
		"inside the repository": {"o/d", commit, "../a", ""},
	} {
		_, err := h.Download(t.Context(), file, func(string, int64, int64) {})
		left, _ := os.ReadDir(filepath.Join(h.Cache, "datasets/o/d", commit))
		if err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("want %q: got %v and files %v", want, err, left)
		}
	}
}

func TestCommit(t *testing.T) {
	h := localHub(t)
	if got, err := h.Commit(t.Context(), "o/m", ""); got != commit {
		t.Errorf("got %q, %v", got, err)
	}
	h.Token = ""
	if _, err := h.Commit(t.Context(), "o/m", ""); err == nil || !strings.Contains(err.Error(), "o/m is gated") {
		t.Errorf("got %v", err)
	}
}

func TestFromEnv(t *testing.T) {
	env := map[string]string{"HF_HOME": t.TempDir(), "HF_ENDPOINT": "http://mirror.example/", "HF_HUB_OFFLINE": "True"}
	if err := os.WriteFile(filepath.Join(env["HF_HOME"], "token"), []byte("saved\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := FromEnv(func(name string) string { return env[name] }, "c"); got != (Hub{"http://mirror.example", "saved", true, "c"}) {
		t.Errorf("got %+v", got)
	}
}
