package collect

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"infercard/internal/hub"
	"infercard/internal/plan"
	"infercard/internal/redact"
)

// longToken is a header's value that no ordinary text would hold by chance.
var longToken = regexp.MustCompile(`^[^\s/]{16,}$`)

// PlanRedactor knows every key that this machine and the pairs have.
func PlanRedactor(pairs []plan.Pair, getenv func(string) string) redact.Redactor {
	redactor := redact.New("", getenv(DefaultKeyEnv), hub.FromEnv(getenv, "").Token)
	for _, pair := range pairs {
		redactor = withSecretsOf(pair, redactor, getenv)
	}
	return redactor
}

// RedactorOfFile is PlanRedactor for a plan that may be missing or wrong, which is for its reader to report.
func RedactorOfFile(path string, getenv func(string) string) redact.Redactor {
	var pairs []plan.Pair
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // a pipe can be read only once
		if p, err := plan.Read(path, nil); err == nil {
			pairs = p.Pairs
		}
	}
	return PlanRedactor(pairs, getenv)
}

// redactorFor also knows the pair's address and paths.
func (h *host) redactorFor(pair plan.Pair) redact.Redactor {
	redactor := redact.New(pair.URL).WithRealKeysOf(h.planKeys)
	return withSecretsOf(pair, redactor, h.getenv).WithPaths(privatePaths(pair.Server)...)
}

// withSecretsOf is the one list of the places in which a plan may have a secret.
func withSecretsOf(pair plan.Pair, redactor redact.Redactor, getenv func(string) string) redact.Redactor {
	redactor = redactor.WithKeys(getenv(keyVariable(pair)))
	redactor = redactor.WithCommand(launchWords(pair.Server))
	redactor = redactor.WithRealKeysOf(redact.Redactor{}.WithCommand(pair.AfterSave))

	// A header may pick the model at a gateway, or name a class.
	published := []string{pair.Name, pair.Server.Repo, pair.Server.ServedName}
	for _, profile := range pair.Profiles {
		for _, class := range profile.Classes() {
			published = append(published, class.Name, class.Changes.Model)
		}
	}
	for _, changes := range pair.RequestChanges() {
		redactor = withBody(changes.Body, redactor)
		redactor = withHeaders(changes.Headers, published, redactor, getenv)
	}
	return redactor
}

func withHeaders(
	planned map[string]string, published []string, redactor redact.Redactor, getenv func(string) string,
) redact.Redactor {
	headers, _ := filledIn(planned, getenv)
	for name, value := range headers {
		if slices.Contains(published, value) {
			continue
		}
		redactor = redactor.WithValue(value)
		isNamed := redactor.NamesCredential(name) || redact.IsCredential(strings.ReplaceAll(name, "-", "_"))
		if isNamed || longToken.MatchString(value) {
			redactor = redactor.WithCredential(value)
		}
		for _, marker := range variableInHeader.FindAllStringSubmatch(planned[name], -1) {
			redactor = redactor.WithCredential(getenv(marker[1]))
		}
	}
	return redactor
}
