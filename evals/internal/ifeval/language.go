package ifeval

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	lang "github.com/abadojack/whatlanggo"

	"infercard/internal/badinput"
)

// languages maps the codes of langdetect, which lm-eval uses, to whatlanggo's profiles.
// whatlanggo has no Swahili. It is langdetect's only Bantu language, so its relatives stand in.
var languages = map[string][]lang.Lang{
	"af": {lang.Afr}, "ar": {lang.Arb}, "bg": {lang.Bul}, "bn": {lang.Ben}, "cs": {lang.Ces}, "da": {lang.Dan},
	"de": {lang.Deu}, "el": {lang.Ell}, "en": {lang.Eng}, "es": {lang.Spa}, "et": {lang.Est}, "fa": {lang.Pes},
	"fi": {lang.Fin}, "fr": {lang.Fra}, "gu": {lang.Guj}, "he": {lang.Heb}, "hi": {lang.Hin}, "hr": {lang.Hrv},
	"hu": {lang.Hun}, "id": {lang.Ind}, "it": {lang.Ita}, "ja": {lang.Jpn}, "kn": {lang.Kan}, "ko": {lang.Kor},
	"lt": {lang.Lit}, "lv": {lang.Lav}, "mk": {lang.Mkd}, "ml": {lang.Mal}, "mr": {lang.Mar}, "ne": {lang.Nep},
	"nl": {lang.Nld}, "no": {lang.Nob}, "pa": {lang.Pan}, "pl": {lang.Pol}, "pt": {lang.Por}, "ro": {lang.Ron},
	"ru": {lang.Rus}, "sl": {lang.Slv}, "so": {lang.Som}, "sv": {lang.Swe}, "ta": {lang.Tam}, "te": {lang.Tel},
	"th": {lang.Tha}, "tl": {lang.Tgl}, "tr": {lang.Tur}, "uk": {lang.Ukr}, "ur": {lang.Urd}, "vi": {lang.Vie},
	"zh": {lang.Cmn},
	"sw": {lang.Kin, lang.Nya, lang.Run, lang.Sna, lang.Zul},
}

var allLanguages = among(slices.Concat(slices.Collect(maps.Values(languages))...))

func among(candidates []lang.Lang) lang.Options {
	options := lang.Options{Whitelist: map[lang.Lang]bool{}}
	for _, candidate := range candidates {
		options.Whitelist[candidate] = true
	}
	return options
}

func responseLanguage(a *arguments) rule {
	code := strings.ToLower(a.text("language"))
	if languages[code] == nil {
		suggestion := badinput.Suggest(code, slices.Collect(maps.Keys(languages)))
		a.reject("language", "a known code; "+suggestion)
	}
	return func(text string) bool { return inLanguage(text, code) }
}

func englishCapitals(text string) bool { return allCapitals(text) && inLanguage(text, "en") }

func englishLowerCase(text string) bool { return allLowerCase(text) && inLanguage(text, "en") }

// clearLead is the confidence, from 0 to 1, at which one language has beaten another.
const clearLead = 0.5

// inLanguage fails a text only when another language clearly beats the wanted one.
// That also settles ties, which whatlanggo breaks at random.
func inLanguage(text, code string) bool {
	text = languageSample(text)
	if !strings.ContainsFunc(text, unicode.IsLetter) {
		return true // as in lm-eval
	}
	wanted := languages[code]
	best := lang.DetectWithOptions(text, allLanguages).Lang
	if slices.Contains(wanted, best) {
		return true
	}
	finalists := append([]lang.Lang{best}, wanted...)
	winner := lang.DetectWithOptions(text, among(finalists))
	// On a long text the loser can score below zero, which makes the confidence negative.
	isClose := 0 <= winner.Confidence && winner.Confidence < clearLead
	return isClose || slices.Contains(wanted, winner.Lang)
}

// sampleLength is how many characters langdetect reads.
const sampleLength = 10_000

var address = regexp.MustCompile(`https?://[!-~]+|[\w.-]+@[\w-]+\.[\w.-]+`)

// languageSample is the start of a text, without its web and mail addresses.
func languageSample(text string) string {
	start := fmt.Sprintf("%.*s", sampleLength, text)
	return address.ReplaceAllString(start, " ")
}
