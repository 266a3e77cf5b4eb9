package redact

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

var (
	// wholeAssignment is an argument such as NAME=VALUE or --env=NAME=VALUE.
	wholeAssignment = regexp.MustCompile(`(?s)^(-e|--?[\w-]+=)?([A-Z_][A-Z0-9_]*)=(.*)$`)
	// anyAssignment is for after env, where a name need not be in capitals.
	anyAssignment = regexp.MustCompile(`(?s)^()([^\s=-][^=]*)=(.*)$`)
	// scriptAssignment is one inside a shell script.
	scriptAssignment = regexp.MustCompile(`(^|[\s;&|(=])([A-Z_][A-Z0-9_]*)=((?:"[^"]*"|'[^']*'|[^\s;&|])*)`)
)

// editVariables returns a command in which each variable's value is what edit makes of it.
func editVariables(args []string, edit func(name, value string) string) []string {
	edited := make([]string, len(args))
	previous := ""
	afterEnv := false
	for i, arg := range args {
		assignment := scriptAssignment
		switch {
		case afterEnv && anyAssignment.MatchString(arg):
			assignment = anyAssignment
		case !isScriptFlag(previous) && wholeAssignment.MatchString(arg):
			assignment = wholeAssignment
		}
		edited[i] = assignment.ReplaceAllStringFunc(arg, func(found string) string {
			match := assignment.FindStringSubmatch(found)
			before, name, value := match[1], match[2], match[3]
			return before + name + "=" + edit(name, value)
		})
		afterEnv = assignment == anyAssignment || slices.Contains([]string{"env", "-e", "--env"}, arg)
		previous = arg
	}
	return edited
}

// editSecretFlags returns a command in which each value of a flag such as --api-key is what edit makes of it.
func editSecretFlags(args []string, edit func(value string) string) []string {
	edited := slices.Clone(args)
	previous := ""
	isValue := false
	for i, arg := range args {
		// A secret flag's first value may start with one dash. Its others run up to the next flag.
		firstValue := isSecretFlag(previous) && !strings.HasPrefix(arg, "--")
		laterValue := isValue && !strings.HasPrefix(arg, "-")
		isValue = firstValue || laterValue

		name, value, assigns := strings.Cut(arg, "=")
		switch {
		case assigns && IsSecret(name) && !isScriptFlag(previous):
			edited[i] = name + "=" + edit(value)
		case isValue:
			edited[i] = edit(arg)
		}
		previous = arg
	}
	return edited
}

// isScriptFlag reports whether the next argument may be a whole script, as after sh -c or bash -lc.
func isScriptFlag(arg string) bool { return strings.HasPrefix(arg, "-") && strings.HasSuffix(arg, "c") }

func isSecretFlag(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") && IsSecret(arg)
}

// Variable is a variable's value as it may be published.
func Variable(name, value string) string {
	if IsHarmless(name, value) {
		return value
	}
	return Hidden
}

// WithoutCredentials returns a command that stays the same when a key in it is rotated.
func WithoutCredentials(args []string) []string {
	args = editSecretFlags(args, func(string) string { return Hidden })
	args = editVariables(args, func(name, value string) string {
		if IsCredential(name) {
			return Hidden
		}
		return value
	})
	for i, arg := range args {
		args[i] = hideNamedSecrets(Redactor{}.Keys(arg))
	}
	return args
}

// WithoutSecrets also hides each variable that is not known to be harmless, and each value that is no plain setting.
func WithoutSecrets(args []string) []string { return editValues(withoutVariables(args), hide, hide) }

func withoutVariables(args []string) []string {
	return editVariables(WithoutCredentials(args), Variable)
}

// Withheld lists what a published command leaves out, and may yet shape a server: URLs, and the variables and
// values that are neither harmless nor credentials.
func (r Redactor) Withheld(args []string) (withheld []string) {
	args = editVariables(WithoutCredentials(args), func(name, value string) string {
		if !IsCredential(name) && !IsHarmless(name, value) {
			withheld = append(withheld, name+"="+value)
		}
		return Hidden
	})
	for i, arg := range args {
		withheld = append(withheld, anyURL.FindAllString(arg, -1)...)
		args[i] = anyURL.ReplaceAllLiteralString(arg, "URL")
	}
	if !r.publishesUnknown {
		editValues(args, hide, func(value string) string {
			withheld = append(withheld, value)
			return Hidden
		})
	}
	return withheld
}

// WithCommand returns a Redactor that also knows what a server's command must not publish,
// since the server may quote it.
func (r Redactor) WithCommand(args []string) Redactor {
	r.private = slices.Clone(r.private)
	editSecretFlags(args, func(value string) string {
		r = r.WithKeys(secretsIn("API_KEY", value)...)
		return value
	})
	editVariables(args, func(name, value string) string {
		r = r.WithKeys(secretsIn(name, value)...)
		mayBeSecret := isDistinctive(value) && !plainWords.MatchString(value) && !strings.HasPrefix(value, "/")
		if mayBeSecret && !IsHarmless(name, value) {
			r.private = append(r.private, value)
		}
		return value
	})
	if r.publishesUnknown {
		return r
	}
	credential := func(value string) string {
		if !isExistingPath(value) && !plainWords.MatchString(value) {
			r = r.WithCredential(value)
		}
		return Hidden
	}
	editValues(args, credential, func(value string) string {
		if isDistinctive(value) {
			r.private = append(r.private, value)
		}
		return Hidden
	})
	for _, address := range anyURL.FindAllString(strings.Join(args, " "), -1) {
		r = r.WithURL(address)
	}
	return r
}

// WithURL returns a Redactor that also knows the keys in an address: its user, its password and its query.
func (r Redactor) WithURL(address string) Redactor {
	u, err := url.Parse(address)
	if err != nil {
		return r
	}
	password, _ := u.User.Password()
	if isDistinctive(password) {
		r = r.WithKeys(password)
	}
	return r.WithValue(u.User.Username()).WithValue(unescaped(u.RawQuery))
}

// Command returns a command line that is fit to publish and safe to paste into a shell.
func (r Redactor) Command(args []string) string {
	args = withoutVariables(args)
	for i, arg := range args {
		args[i] = r.Text(arg) // first, or a random folder would take its whole path with it
	}
	if !r.publishesUnknown {
		args = editValues(args, hide, hide)
	}
	for i, arg := range args {
		args[i] = quote(arg)
	}
	return strings.Join(args, " ")
}

// Words is Text for each word of a command, quoted for a shell. Unlike Command, it hides no unknown variable.
func (r Redactor) Words(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = quote(r.Text(arg))
	}
	return strings.Join(words, " ")
}

func quote(arg string) string {
	if rest, inHome := strings.CutPrefix(arg, "~/"); inHome {
		return "~/" + shellescape.Quote(rest) // a quoted tilde would not expand
	}
	return shellescape.Quote(arg)
}
