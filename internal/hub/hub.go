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
	answerTimeout  = 30 * time.Second
	maxRedirects   = 10
	maxAnswerBytes = 16 << 20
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
		h.Token = savedToken(getenv)
	}
	return h
}

// savedToken reads the token that the Hub's own clients save on logging in.
func savedToken(getenv func(string) string) string {
	userCache := cmp.Or(getenv("XDG_CACHE_HOME"), filepath.Join(getenv("HOME"), ".cache"))
	hubHome := cmp.Or(getenv("HF_HOME"), filepath.Join(userCache, "huggingface"))
	path := cmp.Or(getenv("HF_TOKEN_PATH"), filepath.Join(hubHome, "token"))
	saved, _ := os.ReadFile(path) // most users have none
	return strings.TrimSpace(string(saved))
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
	path := "/api/models/" + repo + "/revision/" + url.PathEscape(cmp.Or(revision, "main"))
	body, _, err := h.get(ctx, repo, path)
	if err != nil {
		return "", err
	}
	defer body.Close()
	var model struct{ SHA string }
	err = json.NewDecoder(io.LimitReader(body, maxAnswerBytes)).Decode(&model)
	if err != nil || !fullCommit.MatchString(model.SHA) {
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
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		ResponseHeaderTimeout: answerTimeout,
		DisableKeepAlives:     true,
	}
	client := http.Client{Transport: transport, CheckRedirect: checkRedirect}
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

// checkRedirect keeps the token on the Hub. Go would pass it on to a subdomain or another port, where storage may be.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0].URL
	if next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
		next.Header.Del("Authorization")
	}
	if len(via) > maxRedirects {
		return errors.New("too many redirects")
	}
	return nil
}

func refusal(response *http.Response, page string) error {
	link := "https://huggingface.co/" + page
	switch response.Header.Get("X-Error-Code") {
	case "GatedRepo":
		const gated = "%s is gated: accept its terms at %s, then set HF_TOKEN to a token of that account"
		return badinput.Errorf(gated, page, link)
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
		remedy := "if it is gated or private, get access at " + link + " and set HF_TOKEN"
		return fmt.Errorf("the Hub answered %s for %s; %s", response.Status, page, remedy)
	}
	return fmt.Errorf("the Hub answered %s for %s", response.Status, page)
}
