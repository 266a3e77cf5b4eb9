// Package hub pins revisions on the Hugging Face Hub, and downloads from it into a cache.
package hub

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Hub is the Hub as the environment sets it up.
type Hub struct {
	Endpoint string
	Token    string
	Offline  bool
	// GitHub replaces the address of GitHub's raw files.
	GitHub string
	// Cache is the folder for downloads.
	Cache string
	// Log is told of each wait, and of a token that is passed over. It may be nil.
	Log Log

	// tokenOrigin is the variable or the file that held the token.
	tokenOrigin string
	// sharedCache is where the Hub's own clients keep their downloads. It is only read.
	sharedCache string
	// pause comes before a second try, and doubles.
	pause    time.Duration
	isGitHub bool
}

// A Log takes lines for the user.
type Log interface {
	Line(format string, args ...any)
}

func (h Hub) say(format string, args ...any) {
	if h.Log != nil {
		h.Log.Line(format, args...)
	}
}

// FromEnv honours the variables of the Hub's own clients.
func FromEnv(getenv func(string) string, cache string) Hub {
	path := func(variable string) string { return expandPath(getenv(variable), getenv) }
	userCache := cmp.Or(path("XDG_CACHE_HOME"), filepath.Join(getenv("HOME"), ".cache"))
	hubHome := cmp.Or(path("HF_HOME"), filepath.Join(userCache, "huggingface"))
	tokenFile := cmp.Or(path("HF_TOKEN_PATH"), filepath.Join(hubHome, "token"))
	endpoint := cmp.Or(strings.TrimSpace(getenv("HF_ENDPOINT")), "https://huggingface.co")
	offline := strings.TrimSpace(cmp.Or(getenv("HF_HUB_OFFLINE"), getenv("TRANSFORMERS_OFFLINE")))
	token, origin := findToken(getenv, tokenFile)
	return Hub{
		Endpoint:    strings.TrimRight(endpoint, "/"),
		Token:       token,
		Offline:     slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(offline)),
		Cache:       cache,
		tokenOrigin: origin,
		sharedCache: cmp.Or(path("HF_HUB_CACHE"), path("HUGGINGFACE_HUB_CACHE"), filepath.Join(hubHome, "hub")),
		pause:       time.Second,
	}
}

// expandPath fills in ~ and variables, which a .env file or a job script may leave as they are.
func expandPath(path string, getenv func(string) string) string {
	path = strings.TrimSpace(path)
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = "${HOME}" + path[1:]
	}
	return os.Expand(path, func(name string) string { return cmp.Or(getenv(name), "$"+name) })
}

// findToken prefers a variable to the file that the Hub's own clients save on logging in.
func findToken(getenv func(string) string, file string) (token, origin string) {
	for _, variable := range []string{"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"} {
		token = strings.TrimSpace(getenv(variable))
		if token != "" {
			return token, variable
		}
	}
	saved, _ := os.ReadFile(file) // most users have none
	return strings.TrimSpace(string(saved)), file
}

var (
	fullCommit = regexp.MustCompile(`^[0-9a-f]{40}$`)
	repoName   = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`)
)

// IsRepo reports whether a name has the form OWNER/NAME.
func IsRepo(name string) bool { return repoName.MatchString(name) }

// sharedFolder is a repository's folder in the cache of the Hub's own clients. kind is models or datasets.
func (h Hub) sharedFolder(kind, repo string) string {
	return filepath.Join(h.sharedCache, kind+"--"+strings.Replace(repo, "/", "--", 1))
}
