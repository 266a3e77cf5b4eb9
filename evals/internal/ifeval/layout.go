package ifeval

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// divide splits a text at a divider. Only the first and last pieces may be blank, and are then dropped.
func divide(text, divider string) (pieces []string, ok bool) {
	pieces = strings.Split(text, divider)
	if isBlank(pieces[0]) {
		pieces = pieces[1:]
	}
	if last := len(pieces) - 1; last >= 0 && isBlank(pieces[last]) {
		pieces = pieces[:last]
	}
	return pieces, !slices.ContainsFunc(pieces, isBlank)
}

func paragraphCount(a *arguments) rule {
	want := a.count("num_paragraphs")
	return func(text string) bool {
		paragraphs, ok := divide(text, "***")
		return ok && len(paragraphs) == want
	}
}

func twoResponses(text string) bool {
	responses, ok := divide(text, "******")
	return ok && len(responses) == 2 && trim(responses[0]) != trim(responses[1])
}

// paragraphFirstWord leaves blank paragraphs out of the count, but not out of the position.
func paragraphFirstWord(a *arguments) rule {
	want := a.count("num_paragraphs")
	nth := a.count("nth_paragraph")
	word := strings.ToLower(a.text("first_word"))
	if nth < 1 || nth > want {
		a.reject("nth_paragraph", "a number from 1 to num_paragraphs")
	}
	return func(text string) bool {
		paragraphs := strings.Split(text, "\n\n")
		if nth > len(paragraphs) || firstWord(paragraphs[nth-1]) != word {
			return false
		}
		return len(slices.DeleteFunc(paragraphs, isBlank)) == want
	}
}

func firstWord(paragraph string) string {
	word := strings.TrimLeft(trim(paragraph), `'`)
	word = strings.TrimLeft(word, `"`)
	endsWord := func(r rune) bool { return isSpace(r) || strings.ContainsRune(`.,?!'"`, r) }
	if end := strings.IndexFunc(word, endsWord); end >= 0 {
		word = word[:end]
	}
	return strings.ToLower(word)
}

var placeholder = regexp.MustCompile(`\[[^\]\n]*\]`)

func placeholderCount(a *arguments) rule {
	want := a.count("num_placeholders")
	return func(text string) bool { return len(placeholder.FindAllStringIndex(text, want)) >= want }
}

// bulletCount counts lines that open with a hyphen or a single asterisk, so a rule of
// hyphens and a line in italics count too.
func bulletCount(a *arguments) rule {
	want := a.count("num_bullets")
	return func(text string) bool {
		n := 0
		continued := false
		for line := range strings.Lines(text) {
			line = strings.TrimLeftFunc(line, isSpace)
			starred := !continued && len(line) > 1 && line[0] == '*' && line[1] != '*'
			if starred || strings.HasPrefix(line, "-") {
				n++
			}
			continued = starred && line[1] == '\n' // an asterisk alone takes the next line as its text
		}
		return n == want
	}
}

func highlightCount(a *arguments) rule {
	want := a.count("num_highlights")
	return func(text string) bool { return countSpans(text, "*")+countSpans(text, "**") >= want }
}

// countSpans counts the non-blank spans between two marks that hold no asterisk or line break.
func countSpans(text, mark string) int {
	n := 0
	for {
		start := strings.Index(text, mark)
		if start < 0 {
			return n
		}
		inside := text[start+len(mark):]
		end := strings.IndexAny(inside, "*\n")
		if end < 0 || !strings.HasPrefix(inside[end:], mark) {
			text = text[start+1:]
			continue
		}
		if !isBlank(inside[:end]) {
			n++
		}
		text = inside[end+len(mark):]
	}
}

// sectionCount counts the heading word, in its exact case, wherever a number follows it.
func sectionCount(a *arguments) rule {
	heading := a.text("section_spliter")
	want := a.count("num_sections")
	return func(text string) bool {
		n := 0
		for _, after := range strings.Split(text, heading)[1:] {
			next, size := utf8.DecodeRuneInString(after)
			if isSpace(next) {
				next, _ = utf8.DecodeRuneInString(after[size:])
			}
			if unicode.IsDigit(next) {
				n++
			}
		}
		return n >= want
	}
}

func hasTitle(text string) bool {
	for line := range strings.Lines(text) {
		start := strings.Index(line, "<<")
		end := strings.LastIndex(line, ">>")
		if start < 0 || end <= start {
			continue
		}
		title := strings.TrimLeft(line[start:end], "<")
		title = strings.TrimRight(title, ">")
		if !isBlank(title) {
			return true
		}
	}
	return false
}

// Python reads NaN and Infinity as JSON. The space keeps a backslash before them a bad escape.
var nonFinite = strings.NewReplacer("NaN", " null", "-Infinity", " null", "Infinity", " null")

func isJSON(text string) bool {
	text = trim(text)
	for _, fence := range []string{"```json", "```Json", "```JSON", "```"} {
		text = strings.TrimPrefix(text, fence)
	}
	text = trim(strings.TrimSuffix(text, "```"))
	return json.Valid([]byte(nonFinite.Replace(text)))
}
