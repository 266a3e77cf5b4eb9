// Package hub pins revisions on the Hugging Face Hub, and downloads from it into a cache.
package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"infercard/internal/badinput"
)

const (
	answerTimeout = 30 * time.Second
	maxRedirects  = 10
)

// ErrOffline means that something is not in the cache, and HF_HUB_OFFLINE forbids fetching it.
var ErrOffline = errors.New("HF_HUB_OFFLINE is set")

// Hub is the Hub as the environment sets it up.
type Hub struct {
	Endpoint string
	Token    string
	Offline  bool
	// Cache is the folder for downloads.
	Cache string
}

// FromEnv honours the variables of the Hub's own clients.
func FromEnv(getenv func(string) string, cache string) Hub {
	h := Hub{
		Endpoint: strings.TrimRight(cmp.Or(getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"),
		Token:    cmp.Or(getenv("HF_TOKEN"), getenv("HUGGING_FACE_HUB_TOKEN")),
		Offline:  slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(getenv("HF_HUB_OFFLINE"))),
		Cache:    cache,
	}
	if h.Token == "" {
		home := cmp.Or(getenv("HF_HOME"), filepath.Join(cmp.Or(getenv("XDG_CACHE_HOME"), filepath.Join(getenv("HOME"), ".cache")), "huggingface"))
		saved, _ := os.ReadFile(cmp.Or(getenv("HF_TOKEN_PATH"), filepath.Join(home, "token"))) // most users have none
		h.Token = strings.TrimSpace(string(saved))
	}
	return h
}

var (
	fullCommit = regexp.MustCompile(`^[0-9a-f]{40}$`)
	repoName   = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`)
)

// IsRepo reports whether a name has the form OWNER/NAME.
func IsRepo(name string) bool { return repoName.MatchString(name) }

// Commit resolves a model's branch, tag or short commit. An empty revision is main.
func (h Hub) Commit(ctx context.Context, repo, revision string) (string, error) {
	if fullCommit.MatchString(revision) {
		return revision, nil
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	body, _, err := h.get(ctx, repo, "/api/models/"+repo+"/revision/"+url.PathEscape(cmp.Or(revision, "main")))
	if err != nil {
		return "", err
	}
	defer body.Close()
	var model struct{ SHA string }
	if err := json.NewDecoder(io.LimitReader(body, 16<<20)).Decode(&model); err != nil || !fullCommit.MatchString(model.SHA) {
		return "", fmt.Errorf("the Hub gave no commit for %s", repo)
	}
	return model.SHA, nil
}

// get returns a body and its length. page is the repository's path on the Hub's site.
func (h Hub) get(ctx context.Context, page, path string) (io.ReadCloser, int64, error) {
	if h.Offline {
		return nil, 0, ErrOffline
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, h.Endpoint+path, nil)
	if err != nil {
		return nil, 0, badinput.Errorf("HF_ENDPOINT is not a URL: %w", err)
	}
	if h.Token != "" {
		request.Header.Set("Authorization", "Bearer "+h.Token)
	}
	client := http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, ResponseHeaderTimeout: answerTimeout, DisableKeepAlives: true},
		// Go would pass the token on to a subdomain or another port, where storage may be.
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if next.URL.Host != via[0].URL.Host || next.URL.Scheme != via[0].URL.Scheme {
				next.Header.Del("Authorization")
			}
			if len(via) > maxRedirects {
				return errors.New("too many redirects")
			}
			return nil
		},
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, 0, fmt.Errorf("cannot reach the Hub: %w", err)
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, response.ContentLength, nil
	}
	response.Body.Close()
	return nil, 0, refusal(response, page)
}

func refusal(response *http.Response, page string) error {
	switch response.Header.Get("X-Error-Code") {
	case "GatedRepo":
		return badinput.Errorf("%s is gated: accept its terms at https://huggingface.co/%[1]s, then set HF_TOKEN to a token of that account", page)
	case "RepoNotFound":
		return badinput.Errorf("the Hub has no %s; check the name, or set HF_TOKEN if it is private", page)
	case "RevisionNotFound":
		return badinput.Errorf("%s has no such revision; give a branch, tag or commit that it has", page)
	case "EntryNotFound":
		return badinput.Errorf("%s has no such file at that revision; check the file's path", page)
	}
	switch response.StatusCode {
	case http.StatusTooManyRequests:
		return errors.New("the Hub's rate limit is reached; wait five minutes, or set HF_TOKEN for a higher one")
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("the Hub answered %s for %s; if it is gated or private, get access at https://huggingface.co/%[2]s and set HF_TOKEN", response.Status, page)
	}
	return fmt.Errorf("the Hub answered %s for %s", response.Status, page)
}
