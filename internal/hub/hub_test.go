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
	"time"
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
		name := path.Base(r.URL.Path)
		switch {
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

func fileAt(path, checksum string) File {
	return File{Repo: "o/d", Revision: commit, Path: path, SHA256: checksum}
}

func TestDownloadThenWorkOffline(t *testing.T) {
	h := localHub(t)
	file := fileAt("test/c# 100%.csv", fmt.Sprintf("%x", sha256.Sum256([]byte("rows"))))
	var reported int64
	for _, offline := range []bool{false, true} {
		h.Offline = offline
		cached, err := h.Download(t.Context(), file, func(_ string, done, _ int64) { reported += done })
		content, _ := os.ReadFile(cached)
		if err != nil || string(content) != "rows" || reported != 4 {
			t.Errorf("offline %v: got %q after %d bytes, %v", h.Offline, content, reported, err)
		}
	}
	if _, err := h.Download(t.Context(), fileAt("other", ""), nil); !errors.Is(err, ErrOffline) {
		t.Errorf("got %v", err)
	}
}

func TestFailedDownloadLeavesNothing(t *testing.T) {
	h := localHub(t)
	for want, file := range map[string]File{
		"SHA-256":               fileAt("c# 100%.csv", "00"),
		"unexpected EOF":        fileAt("cut", ""),
		"no such file":          fileAt("absent", ""),
		"40 hex digits":         {Repo: "o/d", Revision: "main", Path: "a"},
		"OWNER/NAME":            {Repo: "../d", Revision: commit, Path: "a"},
		"inside the repository": fileAt("../a", ""),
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
	want := Hub{Endpoint: "http://mirror.example", Token: "saved", Offline: true, Cache: "c"}
	want.tokenOrigin = filepath.Join(env["HF_HOME"], "token")
	want.sharedCache = filepath.Join(env["HF_HOME"], "hub")
	want.pause = time.Second
	if got := FromEnv(func(name string) string { return env[name] }, "c"); got != want {
		t.Errorf("got %+v", got)
	}
}
