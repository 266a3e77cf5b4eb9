package render

import (
	"fmt"
	"html/template"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"infercard/internal/badinput"
)

// footerSource names the footer in messages.
const footerSource = "the plan's site.footer"

// LogoPath is from the site's top. It is empty where there is no logo.
func (s *site) LogoPath() string {
	if s.Logo == "" {
		return ""
	}
	return "static/site-logo" + strings.ToLower(filepath.Ext(s.Logo))
}

func (s *site) writeLogo() error {
	if s.Logo == "" {
		return nil
	}
	data, err := os.ReadFile(s.Logo)
	if err != nil {
		return badinput.Errorf("the plan's site.logo: %w; give a picture's path, from the plan's folder", err)
	}
	return s.out.write(s.LogoPath(), data)
}

func (s *site) readFooter() error {
	doc, err := convertInTime(s.Context, footerSource, s.Footer)
	if err == nil && doc.embeds != nil {
		return doc.embeds[0].subject.errorf("a footer takes no embed; move it to a page")
	}
	s.footer = doc.html
	return err
}

func (s *site) footerLinks() map[string]reference {
	return referencesIn("index.html", footerSource, []byte(s.footer))
}

// relativeLink captures the start of an attribute whose address has no scheme, and is no anchor.
var relativeLink = regexp.MustCompile(`( (?:href|src)=")([^"#/:?][^":/?#]*["/?#])`)

// Footer is the owner's text. Its links are written from the site's top, and here lead from the page.
func (p page) Footer() template.HTML {
	return template.HTML(relativeLink.ReplaceAllString(string(p.Site.footer), "${1}"+p.Root()+"${2}"))
}

// An rgb is a colour, with each part from 0 to 255.
type rgb [3]float64

var (
	black = rgb{0, 0, 0}
	white = rgb{255, 255, 255}
	// builtInAccent and darkPage are --accent and --page in site.css.
	builtInAccent = rgb{0x0b, 0x62, 0xb8}
	darkPage      = rgb{0x11, 0x16, 0x1c}
)

const (
	// leastContrast is WCAG's 4.5 for text and a margin, since a panel can be further off the page than a highlight is.
	leastContrast = 5.25
	// A highlight is the page with this share of the accent.
	highlightShare = 0.1
)

// accentStyles go after site.css. They keep the accent's hue, and darken or lighten it until text in it is readable.
func (s *site) accentStyles() string {
	accent, isSet := s.accent()
	if !isSet {
		return ""
	}
	const styles = ":root { %s }\n@media screen and (prefers-color-scheme: dark) { :root:not(.printing) { %s } }\n"
	return fmt.Sprintf(styles, accent.properties(white, black), accent.properties(darkPage, white))
}

func (s *site) accent() (accent rgb, isSet bool) {
	var red, green, blue uint8
	if _, err := fmt.Sscanf(s.Accent, "#%02x%02x%02x", &red, &green, &blue); err != nil {
		return builtInAccent, false
	}
	return rgb{float64(red), float64(green), float64(blue)}, true
}

// pictureAccent is the accent of a light page.
func (s *site) pictureAccent() color.RGBA {
	accent, _ := s.accent()
	readable, _ := accent.readableOn(white, black)
	return color.RGBA{R: uint8(readable[0]), G: uint8(readable[1]), B: uint8(readable[2]), A: 0xff}
}

func (c rgb) properties(page, ink rgb) string {
	readable, highlight := c.readableOn(page, ink)
	return fmt.Sprintf("--accent: %s; --highlight: %s;", readable, highlight)
}

func (c rgb) readableOn(page, ink rgb) (readable, highlight rgb) {
	highlight = page.mixedWith(c, highlightShare)
	readable = c
	for percent := 1.0; contrast(readable, highlight) < leastContrast; percent++ {
		readable = c.mixedWith(ink, percent/100)
	}
	return readable, highlight
}

func (c rgb) mixedWith(other rgb, share float64) rgb {
	for i := range c {
		c[i] = math.Round(c[i] + share*(other[i]-c[i]))
	}
	return c
}

func (c rgb) String() string { return fmt.Sprintf("#%02x%02x%02x", int(c[0]), int(c[1]), int(c[2])) }

// contrast is WCAG 2's ratio.
func contrast(a, b rgb) float64 {
	first, second := a.luminance()+0.05, b.luminance()+0.05
	return max(first, second) / min(first, second)
}

func (c rgb) luminance() (sum float64) {
	for i, weight := range []float64{0.2126, 0.7152, 0.0722} {
		part := c[i] / 255
		linear := part / 12.92
		if part > 0.04045 {
			linear = math.Pow((part+0.055)/1.055, 2.4)
		}
		sum += weight * linear
	}
	return sum
}
