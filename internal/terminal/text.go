package terminal

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Clean makes text safe to print on one line: control characters, which could
// move the cursor or reorder what is shown, appear as escapes such as \x1b.
func Clean(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// cellWidth counts the columns that text takes up.
func cellWidth(text string) (columns int) {
	for _, r := range text {
		kind := width.LookupRune(r).Kind()
		isWide := kind == width.EastAsianWide || kind == width.EastAsianFullwidth
		isCombining := unicode.Is(unicode.Mn, r)
		switch {
		case isWide:
			columns += 2
		case !isCombining:
			columns++
		}
	}
	return columns
}
