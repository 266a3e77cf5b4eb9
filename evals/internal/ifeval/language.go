package ifeval

import "github.com/abadojack/whatlanggo"

func responseLanguage(a *arguments) rule {
	code := a.text("language")
	return func(text string) bool { return inLanguage(text, code) }
}

func englishCapitals(text string) bool { return allCapitals(text) && inLanguage(text, "en") }

func englishLowerCase(text string) bool { return allLowerCase(text) && inLanguage(text, "en") }

func inLanguage(text, code string) bool { return whatlanggo.DetectLang(text).Iso6391() == code }
