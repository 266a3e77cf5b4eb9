package render

import (
	"fmt"
	"math"
	"regexp"
	"testing"

	"infercard/theme"
)

// coloursIn gives a property's colours, light and then dark.
func coloursIn(t *testing.T, styles, property string) (found []rgb) {
	for _, match := range regexp.MustCompile(property+`: (#\w+)`).FindAllStringSubmatch(styles, -1) {
		var r, g, b uint8
		if match[1] == "#fff" {
			match[1] = "#ffffff"
		}
		if _, err := fmt.Sscanf(match[1], "#%02x%02x%02x", &r, &g, &b); err != nil {
			t.Fatal(err)
		}
		found = append(found, rgb{float64(r), float64(g), float64(b)})
	}
	return found
}

func TestAnyAccentLeavesTextReadable(t *testing.T) {
	if known := contrast(rgb{0x76, 0x76, 0x76}, white); math.Abs(known-4.54) > 0.01 {
		t.Fatalf("WCAG gives 4.54, and not %v", known)
	}
	builtIn, err := theme.Folder("").Read("static/site.css")
	if err != nil {
		t.Fatal(err)
	}
	pages, panels := coloursIn(t, string(builtIn), "--page"), coloursIn(t, string(builtIn), "--panel")
	quiet := coloursIn(t, string(builtIn), "--quiet")
	for i := range 6 * 6 * 6 {
		colour := rgb{float64(i / 36 * 51), float64(i / 6 % 6 * 51), float64(i % 6 * 51)}
		styles := (&site{Options: Options{Accent: colour.String()}}).accentStyles()
		accents, highlights := coloursIn(t, styles, "--accent"), coloursIn(t, styles, "--highlight")
		for scheme := range 2 {
			accent, highlight := accents[scheme], highlights[scheme]
			onAny := min(contrast(accent, pages[scheme]), contrast(accent, panels[scheme]), contrast(accent, highlight))
			if least := min(onAny, contrast(quiet[scheme], highlight)); least < 4.5 {
				t.Errorf("%s has a contrast of %.2f in scheme %d", colour, least, scheme)
			}
		}
	}
}
