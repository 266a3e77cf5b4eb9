package maths

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Boxes in running text belong together if this near, or this near with a separator between.
const (
	adjacentBoxGap  = 10
	separatedBoxGap = 70
)

var boxSeparator = regexp.MustCompile(`and|or|[,;]`)

// unbox returns the contents of the text's boxes, joined by commas, or the text if it has none.
// With lastOnly it takes the last box and those that belong with it.
func unbox(text string, lastOnly bool) string {
	var contents []string // from right to left
	for len(contents) <= maxTokens {
		start, argument := lastBox(text)
		if argument == "" {
			break
		}
		end := closingBrace(argument)
		if end < 0 {
			if len(contents) == 0 {
				return argument
			}
			break
		}
		content := strings.TrimSpace(argument[1:end])
		repeated := len(contents) > 0 && contents[len(contents)-1] == content
		if lastOnly && len(contents) > 0 && !joinsBoxes(argument[end+1:], repeated) {
			break
		}
		contents = append(contents, content)
		text = text[:start]
	}
	if len(contents) == 0 {
		return text
	}
	slices.Reverse(contents)
	return strings.Join(contents, ",")
}

func joinsBoxes(between string, repeated bool) bool {
	gap := utf8.RuneCountInString(between)
	if gap < adjacentBoxGap {
		return true
	}
	return !repeated && gap < separatedBoxGap && boxSeparator.MatchString(between)
}

// lastBox returns where the last box command starts, and all that follows the command.
func lastBox(text string) (start int, argument string) {
	for start = len(text); start > 0; {
		start = strings.LastIndexByte(text[:start], '\\')
		if start < 0 {
			break
		}
		for _, command := range []string{`\boxed`, `\fbox`} {
			if rest, ok := strings.CutPrefix(text[start:], command); ok {
				return start, strings.TrimLeft(rest, " \t\r\n")
			}
		}
	}
	return 0, ""
}

// closingBrace returns the position of the brace that closes the one that text starts with, or -1.
func closingBrace(text string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 && i > 0 {
			return i
		}
		if depth <= 0 {
			break
		}
	}
	return -1
}
