package plan

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"infercard/internal/redact"
)

const maxLabelLength = 100

var labelName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_./-]{0,39}$`)

// labels reads a table, or a list of KEY=VALUE as the flag gives.
func labels(value any) (map[string]string, error) {
	read := tableOf(labelValue)
	if _, isList := value.([]any); isList {
		read = labelList
	}
	found, err := read(value)
	if err != nil {
		return nil, err
	}
	redactor := redact.New("")
	for _, name := range slices.Sorted(maps.Keys(found)) {
		err = errors.Join(err, checkLabel(name, found[name], redactor))
	}
	return found, err
}

func labelValue(value any) (string, error) {
	if on, isSwitch := value.(bool); isSwitch {
		return strconv.FormatBool(on), nil
	}
	written, err := word(value)
	return strings.TrimSpace(written), err
}

func labelList(value any) (map[string]string, error) {
	items, err := listOf(text)(value)
	found := map[string]string{}
	for _, item := range items {
		name, label, assigns := strings.Cut(item, "=")
		if !assigns {
			return nil, wrong(item, "KEY=VALUE, such as kv=fp8")
		}
		name = strings.TrimSpace(name)
		label = strings.TrimSpace(label)
		earlier, repeated := found[name]
		if repeated && earlier != label {
			return nil, fmt.Errorf("%q has two values; keep one", name)
		}
		found[name] = label
	}
	return found, err
}

// checkLabel never shows a value, which may be a key.
func checkLabel(name, value string, redactor redact.Redactor) error {
	isOneLine := utf8.ValidString(value) && !strings.ContainsFunc(value, unicode.IsControl)
	switch {
	case redactor.LabelHoldsKey(name, value):
		return errors.New("a label holds what looks like a key, and labels are published; leave it out or rename it")
	case !labelName.MatchString(name):
		return fmt.Errorf("%q cannot name a label; use up to 40 letters, digits, '_', '-', '.' and '/'", name)
	case value == "" || !isOneLine || utf8.RuneCountInString(value) > maxLabelLength:
		return fmt.Errorf("%s needs a value of one line, with 1 to %d characters", name, maxLabelLength)
	}
	return nil
}

// credit never shows its value, which may be a key.
func credit(value any) (string, error) {
	who, err := text(value)
	if err == nil && redact.New("").HoldsKey(who) {
		return "", errors.New("holds what looks like a key, and a credit is published; leave that out")
	}
	return who, err
}
