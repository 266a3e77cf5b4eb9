// Package picture draws what is shown of a site elsewhere: a link's preview, and a badge.
package picture

import (
	"cmp"
	"image"
	"image/color"
	"strings"
)

// The size of a preview, as the social networks ask for it.
const (
	Width  = 1200
	Height = 630
)

// MostFigures is how many stand side by side.
const MostFigures = 3

// A Preview is what a page's picture says.
type Preview struct {
	Site, Title, Subtitle string
	// Byline says who measured, where that was not the site.
	Byline string
	// Figures past MostFigures are left out. Text is shown where there are none.
	Figures []Figure
	Text    string
	// Footer is the small print, and Marks warn of what the figures are not.
	Footer string
	Marks  []string
}

// A Figure is a number, with what it is of above it, and what it counts below it.
type Figure struct {
	Label, Value string
	// Notes take a line each. There is room for three.
	Notes  []string
	Doubts string
}

// The layout, in pixels. Each y is the top of what it names.
const (
	margin    = 64
	textWidth = Width - 2*margin
	gutter    = 48
	barHeight = 14
	siteY     = 46
	titleY    = 98
	figuresY  = 264
	footerY   = 556
)

// PNG gives the same bytes for the same preview and accent.
func (p Preview) PNG(accent color.RGBA) []byte {
	c := canvases.Get().(*canvas)
	defer canvases.Put(c)
	clear(c.rows[:])

	c.fill(image.Rect(0, 0, Width, barHeight), accentInk.solid())
	byline := fit(p.Byline, textWidth/2, 1, regular24)
	c.write(Width-margin-byline.width(), siteY+4, quietInk, byline)
	c.write(margin, siteY, accentInk, fit(p.Site, textWidth-byline.width()-gutter, 1, bold28))
	if len(p.Figures) > 0 {
		y := c.write(margin, titleY, darkInk, fit(p.Title, textWidth, 1, bold72, bold60, bold48, bold36))
		c.write(margin, y+4, quietInk, fit(p.Subtitle, textWidth, 1, regular30))
		c.figures(p.Figures[:min(len(p.Figures), MostFigures)])
	} else {
		c.prose(p)
	}
	c.footer(p)
	return c.png(palette(accent))
}

// prose stands in the middle of the room that the title and the figures would have.
func (c *canvas) prose(p Preview) {
	const gap = 24
	title := fit(p.Title, textWidth, 3, bold60, bold48)
	subtitle := fit(p.Subtitle, textWidth, 1, regular30)
	room := footerY - titleY - title.height() - subtitle.height() - 2*gap
	text := fit(p.Text, textWidth, room/regular36.lineHeight(), regular36)

	y := c.write(margin, titleY+(room-text.height())/2, darkInk, title)
	y = c.write(margin, y, quietInk, subtitle)
	c.write(margin, y+gap, darkInk, text)
}

func (c *canvas) figures(figures []Figure) {
	width := (textWidth+gutter)/len(figures) - gutter
	for i, f := range figures {
		x := margin + i*(width+gutter)
		if i > 0 {
			c.fill(image.Rect(x-gutter/2-1, figuresY, x-gutter/2+1, footerY-24), rule)
		}
		y := c.write(x, figuresY, darkInk, fit(f.Label, width, 1, bold28, bold24))
		y = c.write(x, y+2, accentInk, fit(f.Value, width, 1, bold72, bold60, bold48, bold36, bold28))
		for _, note := range f.Notes {
			y = c.write(x, y, quietInk, fit(note, width, 1, regular24))
		}
		c.write(x, y+2, doubtInk, fit(f.Doubts, width, 2, bold24))
	}
}

// footer gives the marks all the room that they need, and the small print the rest.
func (c *canvas) footer(p Preview) {
	const textY = footerY + 21
	x := margin
	c.fill(image.Rect(0, footerY, Width, footerY+2), rule)
	if len(p.Marks) > 0 {
		marks := fit(strings.ToUpper(strings.Join(p.Marks, " · ")), textWidth, 1, bold24)
		x += marks.width() + gutter
		c.fill(image.Rect(0, footerY, x-gutter/2, Height), doubtPanel)
		c.write(margin, textY, doubtInk, marks)
	}
	c.write(x, textY, quietInk, fit(cmp.Or(p.Footer, "Made with infercard"), Width-margin-x, 1, regular24))
}
