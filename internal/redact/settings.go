package redact

import (
	"regexp"
	"slices"
	"strings"
)

// A value in a command is published only where it is plainly a setting: its name is not that of a credential,
// and it is made of words and numbers.

const (
	// credentialWord ends the name of a flag or field that lets a server in somewhere, and so does not shape it.
	credentialWord = `(?:` + passwordWord + `|secret|(?:access|auth|api)token|` +
		`(?:\b|_)(?:api[-_]?keys?|key|token|pat|authorization|credentials?|` +
		`pass|pw|pwd|creds|secrets|headers?|cookies?|dsn))`
	// doubtfulWord ends one that may be either.
	doubtfulWord = `(?:\b|_)(?:auth|pin|proxy|keys|login)`

	quotedValue = `\\"[^"]*\\"|"(?:[^"\\]|\\.)*"|'[^']*'`
	fieldValue  = quotedValue + `|\{[^{}]*\}|\[[^\[\]]*\]|[^\s"',;&|{}]+`
	flagValue   = `(?:` + quotedValue + `|[^\s"';&|-][^\s"';&|]*)`
	flagValues  = flagValue + `(?:[ \t]+` + flagValue + `)*`
)

// A naming finds the values that go by one kind of name.
type naming struct {
	name *regexp.Regexp
	// inText has, for a script's flags and for fields, a group for what leads up to a value, and one for the value.
	inText []*regexp.Regexp
}

func namesEnding(word string) naming {
	return naming{
		name: regexp.MustCompile(`(?i)` + word + `$`),
		inText: []*regexp.Regexp{
			regexp.MustCompile(`(?i)((?:^|[\s"'])--[\w.-]*` + word + `[ \t]+)(` + flagValues + `)`),
			regexp.MustCompile(`(?i)(` + word + `(?:=|\\*["']\s*:\s*))(` + fieldValue + `)`),
		},
	}
}

var (
	credentials = namesEnding(credentialWord)
	doubtful    = namesEnding(doubtfulWord)

	// tellsNothing is a value that gives nothing away, whatever its name.
	tellsNothing = regexp.MustCompile(
		`(?i)^([\s\\"'\[\],]|` + Hidden + `|URL|null|` + switchValue + `|\b\d{1,3}\b|\$\{\w+\}|(?-i:\$[A-Z_]+))*$`)

	// term is a stretch of a value, with the mark of a path or a digest that may come before it.
	term        = regexp.MustCompile(`(sha256:|[~.]/)?[\w+/-]+`)
	publicTerm  = regexp.MustCompile(`^(sha256:[0-9a-f]{64}$|[~.]/|/([a-z_-]{1,16}\d?|Users)/)`)
	commitFlag  = regexp.MustCompile(`[\w-]*(revision|commit)(=|\s+|"\s*:\s*")[0-9a-f]{7,64}\b`)
	termOrPin   = regexp.MustCompile(anyOf(commitFlag.String(), term.String()))
	letterRun   = regexp.MustCompile(`[A-Za-z0-9]{8,}`)
	syllable    = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]|\d+`)
	alike       = regexp.MustCompile(`[a-z]+|[A-Z][a-z]+|[A-Z]+|\d+`)
	digits      = regexp.MustCompile(`\d+`)
	consonants  = regexp.MustCompile(`(?i)[^aeiouy]{4}`)
	unspeakable = regexp.MustCompile(`(?i)[^aeiouy]{5}|^.{16}|\d`)
)

// looksRandom reports whether a run of 8 or more letters and digits is neither a number nor made of words.
func looksRandom(run string) bool {
	switch {
	case digits.FindString(run) == run:
		return len(run) > 13
	case len(run) < 12: // room for a name such as w4a8g128
		return len(alike.FindAllString(run, -1)) > 6
	case run == strings.ToUpper(run) && len(run) < 16:
		return unspeakable.MatchString(run)
	}
	inWords := 0
	for _, word := range syllable.FindAllString(run, -1) {
		mayBeAcronym := len(run) < 20 // as in P2pNcclConnector
		isSpoken := mayBeAcronym || strings.ContainsAny(word, "aeiouyAEIOU") && !consonants.MatchString(word)
		if len(word) >= 3 && isSpoken && !unspeakable.MatchString(word) {
			inWords += len(word)
		}
	}
	return inWords*4 < len(run)*3 || len(digits.FindAllString(run, -1)) > 2
}

// randomRuns lists the stretches of a text that look as a key does.
func randomRuns(text string) []string {
	return slices.DeleteFunc(letterRun.FindAllString(text, -1), func(run string) bool { return !looksRandom(run) })
}

// IsOpaque reports whether some of a text looks as a key does.
func IsOpaque(text string) bool { return len(randomRuns(text)) > 0 }

// editOpaque edits each term that looks as a key does, but for paths, commits and the digests of images.
func editOpaque(text string, edit func(string) string) string {
	return termOrPin.ReplaceAllStringFunc(text, func(found string) string {
		if !IsOpaque(found) || publicTerm.MatchString(found) || commitFlag.MatchString(found) {
			return found
		}
		return edit(found)
	})
}

// editInText edits the named values inside a script, a list of assignments or JSON.
func (n naming) editInText(text string, edit func(string) string) string {
	for _, pattern := range n.inText {
		text = pattern.ReplaceAllStringFunc(text, func(found string) string {
			match := pattern.FindStringSubmatch(found)
			before, value := match[1], match[2]
			inner := strings.Trim(value, `\"'`)
			if tellsNothing.MatchString(inner) {
				return found
			}
			return before + strings.Replace(value, inner, edit(inner), 1)
		})
	}
	return text
}

// editValue edits what is not plainly a setting in the value of a flag, whose name may be empty.
func editValue(name, value string, credential, unknown func(string) string) string {
	switch {
	case tellsNothing.MatchString(value):
		return value
	case credentials.name.MatchString(name):
		return credential(value)
	case doubtful.name.MatchString(name):
		return unknown(value)
	case commitFlag.MatchString(name + "=" + value):
		return value
	}
	value = credentials.editInText(value, credential)
	value = doubtful.editInText(value, unknown)
	return editOpaque(value, unknown)
}

// editValues is editValue for a whole command. A flag's values run up to the next flag.
func editValues(args []string, credential, unknown func(string) string) []string {
	edited := make([]string, len(args))
	flag := ""
	for i, arg := range args {
		name, value, assigns := strings.Cut(arg, "=")
		switch {
		case !flagName.MatchString(name):
			edited[i] = editValue(flag, arg, credential, unknown)
		case assigns:
			edited[i] = name + "=" + editValue(name, value, credential, unknown)
			flag = ""
		default:
			edited[i] = arg
			flag = arg
		}
	}
	return edited
}

var flagName = regexp.MustCompile(`^(--[\w.-]+|-[\w-]{1,7})$`)

func hide(string) string { return Hidden }

// Setting returns the value of a flag as it may be published.
func (r Redactor) Setting(name, value string) string {
	value = r.Text(value)
	if r.publishesUnknown {
		return value
	}
	return editValue(name, value, hide, hide)
}

// NamesCredential reports whether a header, or a field of a request, goes by the name of a credential.
func (r Redactor) NamesCredential(name string) bool {
	return IsSecret(name) || !r.publishesUnknown && credentials.name.MatchString(name)
}

// AsInEarlierRuns returns a Redactor that publishes the values of flags which stored runs may still hold.
// What it returns serves to recognise such a run, and is never stored.
func (r Redactor) AsInEarlierRuns() Redactor {
	r.publishesUnknown = true
	return r
}

// CommandHoldsKey is HoldsKey for a command line, or for a setting as NAME=VALUE.
func (r Redactor) CommandHoldsKey(line string) bool {
	return r.HoldsRealKey(line) || credentials.editInText(line, hide) != line
}
