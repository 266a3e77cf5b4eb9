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

const (
	secretWord = `(api[-_]?key|key|token|secret|password|passwd|authorization|credentials?)`

	// What can stand before a credential in a longer text: "Bearer ", "--api-key ", "TOKEN=" or a JSON key.
	afterBearer = `\bbearer\s+`
	afterFlag   = `--(?:\w+-)*(?:key|token|secret|password)\s+`
	innerName   = `(?:\b|_)(?:api_?key|key|token|secret|password|authorization)`
	afterName   = innerName + `(?:=|"\s*:\s*")(?:(?:bearer|basic)\s+)?["']?`

	// The keys of well-known services.
	openAIKey      = `sk-[\w-]{20,}`
	huggingFaceKey = `hf_[A-Za-z0-9]{30,}`
	gitHubKey      = `gh[pousr]_[A-Za-z0-9]{30,}`
	awsKey         = `AKIA[A-Z0-9]{16}`
	nvidiaKey      = `nvapi-[\w-]{30,}`
)

// anyOf is a group that matches one of the patterns.
func anyOf(patterns ...string) string { return "(" + strings.Join(patterns, "|") + ")" }

var (
	secretName = regexp.MustCompile(`(?i)(^|[-_.])` + secretWord + `$`)
	// innerSecret is a credential inside a longer text, such as a header or a shell script.
	// Its group is the text before the credential.
	innerSecret = regexp.MustCompile(`(?i)` + anyOf(afterBearer, afterFlag, afterName) + `[^\s"',;]+`)
	keyShape    = regexp.MustCompile(`\b` + anyOf(openAIKey, huggingFaceKey, gitHubKey, awsKey, nvidiaKey))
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
		name, value, _ := strings.Cut(entry, "=")
		// Short values such as "1" would blank out ordinary text.
		if IsSecret(name) && len(value) >= 8 {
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

func hideInnerSecrets(text string) string { return innerSecret.ReplaceAllString(text, "${1}"+Hidden) }

// Text makes text fit to publish.
func (r Redactor) Text(text string) string {
	text = r.Keys(text)
	text = anyURL.ReplaceAllLiteralString(text, "URL")
	text = hide(text, r.hosts)
	text = hideInnerSecrets(text)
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
	previous := ""
	hiding := false
	for i, arg := range args {
		// A secret flag's first value may start with one dash. Its others run up to the next flag.
		firstValue := isSecretFlag(previous) && !strings.HasPrefix(arg, "--")
		laterValue := hiding && !strings.HasPrefix(arg, "-")
		hiding = firstValue || laterValue

		name, _, assigns := strings.Cut(arg, "=")
		switch {
		case assigns && IsSecret(name) && !isScriptFlag(previous):
			words[i] = quote(name + "=" + Hidden)
		case hiding:
			words[i] = Hidden
		default:
			words[i] = quote(r.Text(arg))
		}
		previous = arg
	}
	return strings.Join(words, " ")
}

func quote(arg string) string {
	if rest, inHome := strings.CutPrefix(arg, "~/"); inHome {
		return "~/" + shellescape.Quote(rest) // a quoted tilde would not expand
	}
	return shellescape.Quote(arg)
}

// isScriptFlag reports whether the next argument may be a whole script, as after sh -c or bash -lc.
func isScriptFlag(arg string) bool { return strings.HasPrefix(arg, "-") && strings.HasSuffix(arg, "c") }

func isSecretFlag(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") && IsSecret(arg)
}

// LooksLikeKey reports whether text holds a key in the shape of a well-known service's.
func LooksLikeKey(text string) bool { return keyShape.MatchString(text) }

// HoldsKey also finds the secrets that r knows, and any value that is named as a credential.
func (r Redactor) HoldsKey(text string) bool {
	return LooksLikeKey(text) || hideInnerSecrets(r.Keys(text)) != text
}
