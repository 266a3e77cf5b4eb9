package picture

import (
	"encoding/xml"
	"fmt"
	"image/color"
	"strings"
)

// A Badge is a label and a message side by side, as at the top of a README.
type Badge struct {
	// Title is what a screen reader says first.
	Title, Label, Message string
	// InDoubt takes the accent from the message.
	InDoubt bool
}

// The viewer chooses the font, so each text is stretched to the width that was kept for it.
const badgeSVG = `<svg xmlns="http://www.w3.org/2000/svg"
width="%[1]d" height="20" viewBox="0 0 %[1]d 20" role="img">
<title>%[2]s</title>
<clipPath id="round"><rect width="%[1]d" height="20" rx="3"/></clipPath>
<g clip-path="url(#round)" font-family="Helvetica,Arial,sans-serif" font-size="12">
%[3]s%[4]s</g>
</svg>
`

const (
	badgePadding = 7
	badgeHalfSVG = `<rect x="%d" width="%d" height="20" fill="#%02x%02x%02x"/>
<text x="%d" y="14" fill="#fff" textLength="%d" lengthAdjust="spacingAndGlyphs">%s</text>
`
)

// SVG holds only text, whatever the badge's strings hold.
func (b Badge) SVG(accent color.RGBA) []byte {
	if b.InDoubt {
		accent = opaque(0x8a5d00)
	}
	label, labelEnd := badgeHalf(0, b.Label, opaque(0x444e59))
	message, width := badgeHalf(labelEnd, b.Message, accent)
	title := xmlText(b.Title + ", " + b.Label + ": " + b.Message)
	return fmt.Appendf(nil, badgeSVG, width, title, label, message)
}

func badgeHalf(x int, text string, fill color.RGBA) (svg string, end int) {
	length := 0
	for _, r := range text {
		if g := regular24.glyph(r); g.isInFont {
			length += g.advance
		} else {
			length += regular24.size // as wide as a Chinese character
		}
	}
	length /= 2 // from 24 pixels to 12
	width := length + 2*badgePadding
	return fmt.Sprintf(badgeHalfSVG, x, width, fill.R, fill.G, fill.B, x+badgePadding, length, xmlText(text)), x + width
}

func xmlText(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a builder does not fail
	return escaped.String()
}
