package redact

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"maps"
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
	// pieceLength is the least of any part of a random key that is hidden.
	pieceLength = 8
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
	// placeholder is a key that may as well be a word or a figure.
	placeholder = regexp.MustCompile(`^([A-Z]?[a-z_-]{1,11}|[A-Z_-]{1,11}|\d{1,11})$`)
	valuePart   = regexp.MustCompile(`[\w+/.~%-]+`)
	// credentialPart is what follows a scheme, as in "Token KEY", or a name, as in "a=KEY; b=KEY".
	credentialPart = regexp.MustCompile(`[\s=:]"?([^\s=:;,"]+=*)"?(?:$|[;,])`)
	keyShape       = regexp.MustCompile(`\b` + anyOf(keyShapes...))

	// Each of these two has a group for the text before a credential, and then one for the credential.
	namedSecret = regexp.MustCompile(`(?i)` + anyOf(afterBearer, afterFlag, afterName, afterHeader) + `([^\s"',;]+)`)
	urlPassword = regexp.MustCompile(`(://[^\s/:@"']*:)([^\s/"']+)@`)
)

// IsSecret reports whether a flag or setting of this name holds a credential.
func IsSecret(name string) bool { return secretName.MatchString(name) }

// WithKeys returns a Redactor that also knows these keys.
func (r Redactor) WithKeys(keys ...string) Redactor {
	for _, key := range keys {
		key = strings.TrimSpace(key) // as HTTP does with a header
		switch {
		case isDistinctive(key) && !placeholder.MatchString(key):
			r = r.withRealKeys(slices.Concat(spellings(key), inBase64(key)))
		case len(key) >= shortestSecret:
			r.secrets = merged(r.secrets, spellings(key))
		}
	}
	return r
}

// WithRealKeysOf returns a Redactor that also knows the other's keys, apart from placeholders.
func (r Redactor) WithRealKeysOf(other Redactor) Redactor { return r.withRealKeys(other.realKeys) }

func (r Redactor) withRealKeys(spelt []string) Redactor {
	r.secrets = merged(r.secrets, spelt)
	r.realKeys = merged(r.realKeys, spelt)
	pieces := map[string]bool{}
	maps.Copy(pieces, r.pieces)
	for _, run := range randomRuns(strings.Join(spelt, " ")) {
		for i := range len(run) - pieceLength + 1 {
			piece := run[i : i+pieceLength]
			pieces[piece] = anyLetter.MatchString(piece) // digits alone may be those of a figure
		}
	}
	r.pieces = pieces
	return r
}

func merged(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.SortFunc(all, longestFirst)
	return slices.Compact(all)
}

// WithValue returns a Redactor that also knows the keys inside a value that is sent, such as a header's.
// The rest of it may be everyday words.
func (r Redactor) WithValue(value string) Redactor {
	for _, part := range valuePart.FindAllString(value, -1) {
		if IsOpaque(part) {
			r = r.WithKeys(part)
		}
	}
	return r
}

// WithCredential is WithValue for one that is known to be a key, or to hold some after a scheme or a name.
func (r Redactor) WithCredential(value string) Redactor {
	r = r.WithKeys(value).WithValue(value)
	for _, match := range credentialPart.FindAllStringSubmatch(value, -1) {
		part := match[1]
		if isDistinctive(part) {
			r = r.WithKeys(part)
		}
		pair, err := base64.StdEncoding.DecodeString(part)
		if user, password, isBasic := strings.Cut(string(pair), ":"); err == nil && isBasic {
			r = r.WithKeys(password).WithValue(user)
		}
	}
	return r
}

// inBase64 lists how a key reads inside a longer text in Base64, at each of the three places where it may start.
func inBase64(key string) (spelt []string) {
	for skipped := range 3 {
		whole := key[skipped:]
		whole = whole[:len(whole)-len(whole)%3]
		if len(whole) >= 6 {
			spelt = append(spelt, base64.StdEncoding.EncodeToString([]byte(whole)))
			spelt = append(spelt, base64.URLEncoding.EncodeToString([]byte(whole)))
		}
	}
	return spelt
}

// spellings lists the ways in which a server may quote a key.
func spellings(key string) []string {
	inJSON, _ := json.Marshal(key) // text always encodes
	return []string{
		key,
		strings.Join(strings.Fields(key), " "),
		strings.ReplaceAll(key, "/", `\/`),
		url.QueryEscape(key),
		url.PathEscape(key),
		html.EscapeString(key),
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
	return keyShape.ReplaceAllLiteralString(r.hidePieces(text), Hidden)
}

// RealKeys hides only what cannot be anything but a key, and so is safe for any text: names, tables and JSON too.
func (r Redactor) RealKeys(text string) string {
	for _, key := range r.realKeys {
		text = strings.ReplaceAll(text, key, Hidden)
	}
	return keyShape.ReplaceAllStringFunc(r.hidePieces(text), func(found string) string {
		if IsOpaque(found) {
			return Hidden
		}
		return found
	})
}

// hidePieces hides what is left of a random key that was cut, wrapped or partly masked.
func (r Redactor) hidePieces(text string) string {
	if len(r.pieces) == 0 {
		return text
	}
	var public strings.Builder
	done := 0
	for i := range len(text) - pieceLength + 1 {
		if !r.pieces[text[i:i+pieceLength]] {
			continue
		}
		if i >= done {
			public.WriteString(text[done:i] + Hidden)
		}
		done = i + pieceLength
	}
	return public.String() + text[done:]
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
	return slices.ContainsFunc(r.secrets, isInText) || r.hidePieces(text) != text || keyShape.MatchString(text)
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
