package redact

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// shortestSecret keeps a key such as "1" from blanking out ordinary text.
	shortestSecret = 4
	// shortestCutSecret is the least of a key's start that is hidden where a message was cut inside it.
	shortestCutSecret = 12
)

const (
	secretWord = `(api[-_]?keys?|key|token|secret|pat|authorization|credentials?)`
	// passwordWord needs nothing before it, as in PGPASSWORD.
	passwordWord = `(?:password|passwd|passphrase)`

	// What can stand before a credential in a longer text: "Bearer ", "--api-key ", "TOKEN=" or a JSON key.
	afterBearer = `\bbearer\s+`
	afterFlag   = `--(?:\w+-)*(?:key|token|secret|password)\s+`
	innerName   = `(?:(?:\b|_)(?:api_?keys?|key|token|secret|authorization)|_pat|` + passwordWord + `)`
	afterName   = innerName + `(?:=|"\s*:\s*")(?:(?:bearer|basic)\s+)?["']?`
	afterHeader = `\b(?:api-key|authorization):\s*(?:bearer\s+|basic\s+)|\bapi-key:\s*`
)

// keyShapes are those of well-known services' keys.
var keyShapes = []string{
	`sk-[\w-]{20,}`,                           // OpenAI, Anthropic and many that follow them
	`hf_[A-Za-z0-9]{30,}`,                     // Hugging Face
	`gh[pousr]_[A-Za-z0-9]{30,}`,              // GitHub
	`github_pat_\w{30,}`,                      // GitHub, fine-grained
	`glpat-[\w-]{20,}`,                        // GitLab
	`A[KS]IA[A-Z0-9]{16}`,                     // AWS
	`AIza[\w-]{35}`,                           // Google
	`nvapi-[\w-]{30,}`,                        // NVIDIA
	`(?:gsk_|xai-)[A-Za-z0-9]{40,}`,           // Groq and xAI
	`xox[abprs]-\d[\w-]{20,}`,                 // Slack
	`eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{8,}`, // a signed JSON Web Token
}

// anyOf is a group that matches one of the patterns.
func anyOf(patterns ...string) string { return "(" + strings.Join(patterns, "|") + ")" }

var (
	secretName = regexp.MustCompile(`(?i)((^|[-_.])` + secretWord + `|` + passwordWord + `)$`)
	keyShape   = regexp.MustCompile(`\b` + anyOf(keyShapes...))

	// Each of these two has a group for the text before a credential, and then one for the credential.
	namedSecret = regexp.MustCompile(`(?i)` + anyOf(afterBearer, afterFlag, afterName, afterHeader) + `([^\s"',;]+)`)
	urlPassword = regexp.MustCompile(`(://[^\s/:@"']*:)([^\s/"']+)@`)
)

// IsSecret reports whether a flag or setting of this name holds a credential.
func IsSecret(name string) bool { return secretName.MatchString(name) }

// WithKeys returns a Redactor that also knows these keys.
func (r Redactor) WithKeys(keys ...string) Redactor {
	r.secrets = slices.Clone(r.secrets)
	for _, key := range keys {
		key = strings.TrimSpace(key) // as HTTP does with a header
		if len(key) >= shortestSecret {
			r.secrets = append(r.secrets, spellings(key)...)
		}
	}
	slices.SortFunc(r.secrets, longestFirst)
	r.secrets = slices.Compact(r.secrets)
	return r
}

// spellings lists the ways in which a server may quote a key.
func spellings(key string) []string {
	inJSON, _ := json.Marshal(key) // text always encodes
	return []string{
		key,
		strings.Join(strings.Fields(key), " "),
		strings.ReplaceAll(key, "/", `\/`),
		url.QueryEscape(key),
		withoutQuotes(string(inJSON)),
		withoutQuotes(strconv.Quote(key)),
	}
}

func withoutQuotes(quoted string) string { return quoted[1 : len(quoted)-1] }

// Keys hides credentials only. It is for the user's own terminal, where an address helps, and for a model's replies.
func (r Redactor) Keys(text string) string {
	for _, secret := range r.secrets {
		text = strings.ReplaceAll(text, secret, Hidden)
	}
	for _, secret := range r.secrets {
		text = hideStartOf(secret, text)
	}
	return keyShape.ReplaceAllLiteralString(text, Hidden)
}

// hideStartOf hides what is left of a secret that was cut short.
func hideStartOf(secret, text string) string {
	if len(secret) <= shortestCutSecret {
		return text
	}
	pieces := strings.Split(text, secret[:shortestCutSecret])
	for i := 1; i < len(pieces); i++ {
		pieces[i] = withoutCommonStart(pieces[i], secret[shortestCutSecret:])
	}
	return strings.Join(pieces, Hidden)
}

func withoutCommonStart(text, other string) string {
	common := 0
	for common < min(len(text), len(other)) && text[common] == other[common] {
		common++
	}
	return text[common:]
}

// hideNamedSecrets hides what the text itself marks as a credential.
func hideNamedSecrets(text string) string {
	text = urlPassword.ReplaceAllString(text, "${1}"+Hidden+"@")
	return namedSecret.ReplaceAllString(text, "${1}"+Hidden)
}

// HoldsRealKey reports whether text holds a key that r knows, or one in the shape of a well-known service's.
// A placeholder such as "EMPTY" or "ollama" is no key.
func (r Redactor) HoldsRealKey(text string) bool {
	isInText := func(secret string) bool { return strings.Contains(text, secret) && isDistinctive(secret) }
	return slices.ContainsFunc(r.secrets, isInText) || keyShape.MatchString(text)
}

// HoldsKey also finds any value that the text names as a credential.
func (r Redactor) HoldsKey(text string) bool {
	return r.HoldsRealKey(text) || hideNamedSecrets(text) != text
}

// LabelHoldsKey is HoldsKey for a user's label, whose name may well be "key".
func (r Redactor) LabelHoldsKey(name, value string) bool {
	if strings.EqualFold(name, "key") {
		return r.HoldsKey(value)
	}
	return r.HoldsKey(name + "=" + value)
}

var (
	anyDigit  = regexp.MustCompile(`\d`)
	anyLetter = regexp.MustCompile(`\pL`)
)

func mixesLettersAndDigits(text string) bool {
	return anyDigit.MatchString(text) && anyLetter.MatchString(text)
}

// isDistinctive is false for a value that could stand in ordinary text by chance.
func isDistinctive(value string) bool {
	if mixesLettersAndDigits(value) {
		return len(value) >= 6
	}
	return len(value) >= 8
}
