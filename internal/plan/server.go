package plan

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/engine"
	"infercard/internal/llm"
)

func engineName(value any) (*engine.Engine, error) {
	name, err := text(value)
	if err != nil {
		return nil, err
	}
	return engine.Named(name)
}

func address(value any) (string, error) {
	written, err := text(value)
	if err != nil {
		return "", err
	}
	return llm.BaseURL(written)
}

var (
	identifier     = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)
	anyPlaceholder = regexp.MustCompile(`(?:^|[^$])(\{[a-z_]+\})`)
)

// variableName never shows what it refuses, which may be the key itself.
func variableName(value any) (string, error) {
	if name, ok := value.(string); ok && identifier.MatchString(name) {
		return name, nil
	}
	return "", errors.New("must name an environment variable in capitals, such as API_KEY, and not hold the key")
}

func command(value any) ([]string, error) { return commandWith(engine.Placeholders(), value) }

func hook(value any) ([]string, error) { return commandWith([]string{"{run_dir}", "{run_id}"}, value) }

func commandWith(placeholders []string, value any) ([]string, error) {
	if _, isList := value.([]any); !isList {
		return nil, wrong(value, `a list of words, such as ["program", "--flag", "value"]`)
	}
	words, err := listOf(word)(value)
	for _, match := range anyPlaceholder.FindAllStringSubmatch(strings.Join(words, " "), -1) {
		placeholder := match[1]
		if !slices.Contains(placeholders, placeholder) {
			remedy := badinput.Suggest(placeholder, placeholders)
			err = errors.Join(err, fmt.Errorf("unknown placeholder %s; %s", placeholder, remedy))
		}
	}
	return words, err
}

// keyForFlag gives the plan's key for each engine flag that has one.
var keyForFlag = map[string]string{
	"port":              "port",
	"revision":          "revision",
	"served-model-name": "model",
	"alias":             "model",
	"api-key":           "key_env",
}

// arguments refuses the flags that have keys of their own, since the card would misreport them.
func arguments(value any) (table, error) {
	args, err := tableOf(anything)(value)
	for _, name := range slices.Sorted(maps.Keys(args)) {
		flag := strings.ReplaceAll(strings.TrimLeft(name, "-"), "_", "-")
		if key, ok := keyForFlag[flag]; ok {
			err = errors.Join(err, fmt.Errorf("%s does not belong here; use the plan's key %s", name, key))
		}
	}
	return args, err
}
