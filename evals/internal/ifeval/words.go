package ifeval

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// hasKeywords also finds a keyword inside a longer word.
func hasKeywords(a *arguments) rule {
	keywords := a.words("keywords")
	return func(text string) bool {
		text = fold(text)
		isMissing := func(keyword string) bool { return !strings.Contains(text, fold(keyword)) }
		return !slices.ContainsFunc(keywords, isMissing)
	}
}

func keywordCount(a *arguments) rule {
	keyword := fold(a.text("keyword"))
	limit := a.limit("frequency", "relation")
	return func(text string) bool { return limit.allows(strings.Count(fold(text), keyword)) }
}

func avoidsWords(a *arguments) rule {
	forbidden := a.words("forbidden_words")
	return func(text string) bool {
		text = fold(text)
		return !slices.ContainsFunc(forbidden, func(word string) bool { return hasWholeWord(text, fold(word)) })
	}
}

func hasWholeWord(text, word string) bool {
	for start := 0; ; start++ {
		offset := strings.Index(text[start:], word)
		if offset < 0 {
			return false
		}
		start += offset
		if atWordBoundary(text, start) && atWordBoundary(text, start+len(word)) {
			return true
		}
	}
}

func atWordBoundary(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return isWord(before) != isWord(after)
}

// letterCount counts any character. For one outside a-z, lm-eval counts a random letter.
func letterCount(a *arguments) rule {
	letter := strings.ToLower(a.text("letter"))
	limit := a.limit("let_frequency", "let_relation")
	if utf8.RuneCountInString(letter) != 1 {
		a.reject("letter", "one character")
	}
	return func(text string) bool { return limit.allows(strings.Count(strings.ToLower(text), letter)) }
}

func wordCount(a *arguments) rule {
	limit := a.limit("num_words", "relation")
	return func(text string) bool {
		n := 0
		for range strings.FieldsFuncSeq(text, func(r rune) bool { return !isWord(r) }) {
			n++
		}
		return limit.allows(n)
	}
}

func capitalWordCount(a *arguments) rule {
	limit := a.limit("capital_frequency", "capital_relation")
	return func(text string) bool {
		n := 0
		for field := range strings.FieldsFuncSeq(text, isSpace) {
			if n < limit.threshold && strings.ContainsFunc(field, isCapital) {
				n += countCapitalTokens(field)
			}
		}
		return limit.allows(n)
	}
}

func noComma(text string) bool { return !strings.Contains(text, ",") }

func yesNoOrMaybe(text string) bool {
	return slices.ContainsFunc([]string{"yes", "no", "maybe"}, func(answer string) bool {
		return strings.Contains(text, "My answer is "+answer+".")
	})
}

// postscript finds its marker anywhere. The two usual ones may have a space after an inner dot.
func postscript(a *arguments) rule {
	marker := a.text("postscript_marker")
	pattern := regexp.QuoteMeta(strings.ToLower(marker))
	if marker == "P.S." || marker == "P.P.S" {
		pattern = strings.ReplaceAll(pattern, `\.`, `\.`+spaceClass+`?`)
	}
	found := regexp.MustCompile(pattern)
	return func(text string) bool { return found.MatchString(strings.ToLower(text)) }
}

func repeatsPrompt(a *arguments) rule {
	prompt := strings.ToLower(a.text("prompt_to_repeat"))
	return func(text string) bool { return strings.HasPrefix(strings.ToLower(trim(text)), prompt) }
}

func endsWithPhrase(a *arguments) rule {
	phrase := strings.ToLower(a.text("end_phrase"))
	return func(text string) bool {
		unquoted := strings.Trim(trim(text), `"`)
		return strings.HasSuffix(strings.ToLower(unquoted), phrase)
	}
}

func isQuoted(text string) bool {
	text = trim(text)
	return len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"'
}
