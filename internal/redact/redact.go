// Package redact keeps keys, private addresses and home paths out of what is stored or shown.
package redact

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// Hidden stands where a secret was.
const Hidden = "REDACTED"

var (
	secretName = regexp.MustCompile(`(?i)(^|[-_.])(api[-_]?key|key|token|secret|password|passwd|authorization|credentials?)$`)
	// innerSecret is a credential inside a longer text, such as a header or a shell script.
	innerSecret = regexp.MustCompile(`(?i)(\bbearer\s+|--(?:\w+-)*(?:key|token|secret|password)\s+|(?:\b|_)(?:api_?key|key|token|secret|password|authorization)(?:=|"\s*:\s*")(?:(?:bearer|basic)\s+)?["']?)[^\s"',;]+`)
	anyURL      = regexp.MustCompile(`\b[a-z][a-z0-9+]*://[^\s"'<>]+`)
	ipAddress   = regexp.MustCompile(`\b\d{1,3}(\.\d{1,3}){3}(:\d+)?\b|\[[0-9a-fA-F:]+\]:\d+`)
	homeFolder  = regexp.MustCompile(`(^|[\s"'=:,(])/(home|Users)/[^/\s"':,]+`)
)

// A Redactor hides what any user would want hidden, and the secrets it was given.
type Redactor struct {
	secrets []string
	hosts   []string
	home    *regexp.Regexp
}

// New returns a Redactor for one server. Any argument may be empty.
func New(serverURL string, secrets ...string) Redactor {
	r := Redactor{secrets: slices.Clone(secrets)}
	for _, entry := range os.Environ() {
		// Short values such as "1" would blank out ordinary text.
		if name, value, _ := strings.Cut(entry, "="); IsSecret(name) && len(value) >= 8 {
			r.secrets = append(r.secrets, value)
		}
	}
	if u, err := url.Parse(serverURL); err == nil && u.Host != "" {
		if u.Port() != "" {
			r.hosts = append(r.hosts, u.Host)
		}
		if strings.Contains(u.Hostname(), ".") && !ipAddress.MatchString(u.Hostname()) {
			r.hosts = append(r.hosts, u.Hostname())
		}
	}
	if home, err := os.UserHomeDir(); err == nil && len(home) > 1 {
		r.home = regexp.MustCompile(`(^|[\s"'=,(])` + regexp.QuoteMeta(home) + `\b`)
	}
	return r
}

// IsSecret reports whether a flag or variable of this name holds a credential.
func IsSecret(name string) bool { return secretName.MatchString(name) }

// Keys hides credentials only. It is for the user's own terminal, where an address helps.
func (r Redactor) Keys(text string) string { return hide(text, r.secrets) }

func hide(text string, secrets []string) string {
	for _, secret := range secrets {
		if len(secret) >= 4 {
			text = strings.ReplaceAll(text, secret, Hidden)
		}
	}
	return text
}

// Text makes text fit to publish.
func (r Redactor) Text(text string) string {
	text = hide(anyURL.ReplaceAllLiteralString(r.Keys(text), "URL"), r.hosts)
	text = innerSecret.ReplaceAllString(text, "${1}"+Hidden)
	text = keyShape.ReplaceAllLiteralString(text, Hidden)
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

// Command returns a command line that is fit to publish and safe to paste into a shell.
func (r Redactor) Command(args []string) string {
	words := make([]string, len(args))
	hiding := false // after a secret flag, which may take several values
	for i, arg := range args {
		name, _, assigns := strings.Cut(arg, "=")
		hiding = i > 0 && isSecretFlag(args[i-1]) && !strings.HasPrefix(arg, "--") || hiding && !strings.HasPrefix(arg, "-")
		switch {
		case assigns && IsSecret(name) && (i == 0 || !strings.HasSuffix(args[i-1], "c") || !strings.HasPrefix(args[i-1], "-")): // not a script, as in sh -c
			arg = name + "=" + Hidden
		case hiding:
			arg = Hidden
		default:
			arg = r.Text(arg)
		}
		if rest, inHome := strings.CutPrefix(arg, "~/"); inHome {
			words[i] = "~/" + shellescape.Quote(rest) // a quoted tilde would not expand
		} else {
			words[i] = shellescape.Quote(arg)
		}
	}
	return strings.Join(words, " ")
}

func isSecretFlag(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") && IsSecret(arg)
}

var keyShape = regexp.MustCompile(`\b(sk-[\w-]{20,}|hf_[A-Za-z0-9]{30,}|gh[pousr]_[A-Za-z0-9]{30,}|AKIA[A-Z0-9]{16}|nvapi-[\w-]{30,})`)

// LooksLikeKey reports whether text holds a key in the shape of a well-known service's.
func LooksLikeKey(text string) bool { return keyShape.MatchString(text) }

// HoldsKey also finds the secrets that r knows, and any value that is named as a credential.
func (r Redactor) HoldsKey(text string) bool {
	return LooksLikeKey(text) || innerSecret.ReplaceAllString(r.Keys(text), "${1}"+Hidden) != text
}
