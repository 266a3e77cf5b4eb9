// Package redact keeps keys, private addresses and private paths out of what is stored or shown.
package redact

import (
	"cmp"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Hidden stands where a secret was.
const Hidden = "REDACTED"

var (
	anyURL     = regexp.MustCompile(`\b[a-z][a-z0-9+]*://[^\s"'<>]+`)
	ipAddress  = regexp.MustCompile(`\b\d{1,3}(\.\d{1,3}){3}(:\d+)?\b|\[[0-9a-fA-F:]+\]:\d+`)
	homeFolder = regexp.MustCompile(`(^|[\s"'=:,(])/(home|Users)/[^/\s"':,]+`)
)

// A Redactor hides what any user would want hidden, and the secrets it was given.
// The zero Redactor knows secrets by their form alone.
type Redactor struct {
	// secrets are longest first, so that one which holds another is hidden whole.
	secrets []string
	// realKeys are those of them that cannot be ordinary text, as "EMPTY" or "ollama" can.
	realKeys []string
	// pieces holds every stretch of pieceLength in the random parts of the secrets.
	pieces map[string]bool
	// private is what is no key, and yet is not to be published.
	private []string
	paths   []string
	home    *regexp.Regexp
	// publishesUnknown is set by AsInEarlierRuns.
	publishesUnknown bool
}

// New returns a Redactor for one server, which also knows the keys in the environment. Any argument may be empty.
func New(serverURL string, secrets ...string) Redactor {
	var r Redactor
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		r = r.WithKeys(secretsIn(name, value)...)
	}
	if u, err := url.Parse(serverURL); err == nil && u.Host != "" {
		if u.Port() != "" {
			r.private = append(r.private, u.Host)
		}
		if strings.Contains(u.Hostname(), ".") && !ipAddress.MatchString(u.Hostname()) {
			r.private = append(r.private, u.Hostname())
		}
	}
	if home, err := os.UserHomeDir(); err == nil && len(home) > 1 {
		r.home = regexp.MustCompile(`(^|[\s"'=,(])` + regexp.QuoteMeta(home) + `\b`)
	}
	return r.WithKeys(secrets...)
}

// WithPaths returns a Redactor that also hides the folders of these paths.
func (r Redactor) WithPaths(paths ...string) Redactor {
	r.paths = slices.Clone(r.paths)
	for _, written := range paths {
		written = strings.TrimRight(written, `/\`)
		folder := path.Dir(withSlashes(written))
		if folder != "." && folder != "/" {
			r.paths = append(r.paths, written)
		}
	}
	slices.SortFunc(r.paths, longestFirst)
	return r
}

func withSlashes(text string) string { return strings.ReplaceAll(text, `\`, "/") }

func longestFirst(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }

// Text makes text fit to publish.
func (r Redactor) Text(text string) string {
	text = r.Keys(text)
	text = anyURL.ReplaceAllLiteralString(text, "URL")
	for _, private := range r.paths {
		text = strings.ReplaceAll(text, private, "PATH/"+path.Base(withSlashes(private)))
	}
	for _, private := range r.private {
		text = strings.ReplaceAll(text, private, Hidden)
	}
	text = hideNamedSecrets(text)
	text = ipAddress.ReplaceAllStringFunc(text, func(address string) string {
		if address == "127.0.0.1" || address == "0.0.0.0" {
			return address
		}
		return "ADDRESS"
	})
	if r.home != nil {
		text = r.home.ReplaceAllString(text, "$1~")
	}
	return homeFolder.ReplaceAllString(text, "$1~")
}
