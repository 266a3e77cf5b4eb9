package hub

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"infercard/internal/badinput"
)

// scripted gives the answers in turn, and the last from then on.
func scripted(t *testing.T, answers ...http.HandlerFunc) (Hub, *atomic.Int64) {
	var asked atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		turn := min(int(asked.Add(1)), len(answers))
		answers[turn-1](w, r)
	}))
	t.Cleanup(server.Close)
	return Hub{Endpoint: server.URL, Cache: t.TempDir(), tokenOrigin: "HF_TOKEN"}, &asked
}

// status takes headers as names and values in turn.
func status(code int, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(code)
	}
}

func rows(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "rows") }

func download(t *testing.T, h Hub) (string, error) {
	file := fileAt("a.csv", fmt.Sprintf("%x", sha256.Sum256([]byte("rows"))))
	path, err := h.Download(t.Context(), file, func(string, int64, int64) {})
	content, _ := os.ReadFile(path)
	return string(content), err
}

type lines []string

func (l *lines) Line(format string, args ...any) { *l = append(*l, fmt.Sprintf(format, args...)) }

func TestStaleToken(t *testing.T) {
	refused := status(401, "X-Error-Message", "hf_stale has expired")
	public := func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			refused(w, r)
			return
		}
		rows(w, r)
	}
	h, _ := scripted(t, public)
	h.Token = "hf_stale"
	content, err := download(t, h)
	if content != "rows" {
		t.Errorf("a public file: %v", err)
	}

	h, _ = scripted(t, refused, status(401, "X-Error-Code", "GatedRepo"))
	h.Token = "hf_stale"
	_, err = download(t, h)
	const want = `refused the token in HF_TOKEN (it says "TOKEN has expired")`
	if !badinput.Is(err) || !strings.Contains(err.Error(), want) {
		t.Errorf("a gated file: %v", err)
	}
}

func TestTheHubsReasonIsKept(t *testing.T) {
	h, asked := scripted(t, status(403, "X-Error-Message", "not with this token"))
	h.Token = "hf_narrow"
	_, err := download(t, h)
	for _, want := range []string{"not with this token", "permission to read public gated repositories"} {
		if !strings.Contains(fmt.Sprint(err), want) || asked.Load() != 1 {
			t.Errorf("want %q: got %v after %d requests", want, err, asked.Load())
		}
	}
}

func TestPassingFailuresGetThreeTries(t *testing.T) {
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	cut := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "4")
		fmt.Fprint(w, "ro")
	}
	for i, failure := range []http.HandlerFunc{status(408), status(429), status(500), status(503), hangUp, cut} {
		h, _ := scripted(t, failure, failure, rows)
		content, err := download(t, h)
		if content != "rows" {
			t.Errorf("failure %d, twice: got %q, %v", i, content, err)
		}
		h, asked := scripted(t, failure)
		_, err = h.Commit(t.Context(), "o/m", "")
		if err == nil || asked.Load() != 3 {
			t.Errorf("failure %d, always: %v after %d requests", i, err, asked.Load())
		}
	}
}

func TestWaitingAsAsked(t *testing.T) {
	const limit = `"api";r=0;t=55`
	for _, c := range []struct {
		answer http.HandlerFunc
		want   time.Duration
	}{
		{status(429, "RateLimit", limit, "Retry-After", "7"), 55 * time.Second},
		{status(503, "RateLimit", limit, "Retry-After", "7"), 7 * time.Second},
		{status(503, "RateLimit", limit), 0},
		{status(503, "Retry-After", "Mon, 02 Jan 2006 15:04:05 GMT"), 0},
	} {
		recorder := httptest.NewRecorder()
		c.answer(recorder, nil)
		got := askedWait(recorder.Result())
		if got != c.want {
			t.Errorf("%v: got %v", recorder.Header(), got)
		}
	}

	var log lines
	h, _ := scripted(t, status(429, "Retry-After", "0.01"), rows)
	h.Log = &log
	_, err := download(t, h)
	if err != nil || len(log) != 1 || !strings.Contains(log[0], "again in 10ms") {
		t.Errorf("got %v and %q", err, log)
	}
	h, asked := scripted(t, status(429, "Retry-After", "86400"))
	_, err = download(t, h)
	if err == nil || asked.Load() != 1 {
		t.Errorf("a day's wait: %v after %d requests", err, asked.Load())
	}
}

func put(t *testing.T, path, text string) {
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600))
	if err != nil {
		t.Fatal(err)
	}
}

func TestVariablesAsTheHubsClientReadsThem(t *testing.T) {
	home := t.TempDir()
	put(t, filepath.Join(home, "hf/token"), "saved\n")
	for variable, value := range map[string]string{
		"HF_TOKEN":      " saved\r",
		"HF_HOME":       "~/hf",
		"HF_TOKEN_PATH": "$HOME/hf/token",
	} {
		env := map[string]string{"HOME": home, "TRANSFORMERS_OFFLINE": "1", variable: value}
		h := FromEnv(func(name string) string { return env[name] }, "")
		if h.Token != "saved" || !h.Offline {
			t.Errorf("%s=%q: got %+v", variable, value, h)
		}
	}
}

func TestTheCacheOfTheHubsClientServesOffline(t *testing.T) {
	shared := t.TempDir()
	env := map[string]string{"HF_HUB_CACHE": shared, "HF_HUB_OFFLINE": "1"}
	h := FromEnv(func(name string) string { return env[name] }, t.TempDir())
	path := filepath.Join(shared, "datasets--o--d/snapshots", commit, "a.csv")
	put(t, path, "rows")
	content, err := download(t, h)
	if content != "rows" {
		t.Errorf("got %q, %v", content, err)
	}
	put(t, path, "other rows")
	_, err = download(t, h)
	if !errors.Is(err, ErrOffline) {
		t.Errorf("a changed file: got %v", err)
	}

	put(t, filepath.Join(shared, "models--o--m/refs/main"), commit)
	put(t, filepath.Join(shared, "models--o--m/snapshots", commit, "config.json"), "{}")
	config, err := h.ModelFile(t.Context(), "o/m", "", "config.json")
	if string(config) != "{}" {
		t.Errorf("got %q, %v", config, err)
	}
}
