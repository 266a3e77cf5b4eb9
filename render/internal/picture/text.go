package picture

import (
	"image"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/norm"
)

var (
	regular24 = newFace(goregular.TTF, 24)
	regular30 = newFace(goregular.TTF, 30)
	regular36 = newFace(goregular.TTF, 36)
	bold24    = newFace(gobold.TTF, 24)
	bold28    = newFace(gobold.TTF, 28)
	bold36    = newFace(gobold.TTF, 36)
	bold48    = newFace(gobold.TTF, 48)
	bold60    = newFace(gobold.TTF, 60)
	bold72    = newFace(gobold.TTF, 72)
)

// A face is a font at one size. It works out each glyph once.
type face struct {
	size     int
	outlines func() font.Face
	// mu guards the outlines, which only one goroutine may use.
	mu     sync.Mutex
	glyphs sync.Map
}

type glyph struct {
	isInFont bool
	advance  int
	dots     []dot
}

// A dot is a pixel with ink, from the pen's place at the top of the line.
type dot struct {
	x, y  int16
	shade uint8
}

func newFace(ttf []byte, size int) *face {
	return &face{size: size, outlines: sync.OnceValue(func() font.Face {
		const pointIsAPixel = 72
		parsed, _ := opentype.Parse(ttf) // the Go fonts are well formed
		outlines, _ := opentype.NewFace(parsed, &opentype.FaceOptions{Size: float64(size), DPI: pointIsAPixel})
		return outlines
	})}
}

func (f *face) lineHeight() int { return f.size * 5 / 4 }

func (f *face) glyph(r rune) *glyph {
	if known, ok := f.glyphs.Load(r); ok {
		return known.(*glyph)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	area, mask, _, advance, isInFont := f.outlines().Glyph(fixed.P(0, f.size), r)
	g := &glyph{isInFont: isInFont, advance: advance.Round()}
	if isInFont {
		g.dots = dotsOf(mask.(*image.Alpha), area.Min)
	}
	f.glyphs.Store(r, g)
	return g
}

func dotsOf(mask *image.Alpha, corner image.Point) (dots []dot) {
	for y := range mask.Rect.Dy() {
		for x := range mask.Rect.Dx() {
			if cover := (int(mask.AlphaAt(x, y).A)*shades + 0x7f) / 0xff; cover > 0 {
				dots = append(dots, dot{x: int16(corner.X + x), y: int16(corner.Y + y), shade: uint8(cover - 1)})
			}
		}
	}
	return dots
}

// A block is text in lines.
type block struct {
	face  *face
	lines []string
}

func (b block) height() int { return len(b.lines) * b.face.lineHeight() }

func (b block) width() (widest int) {
	for _, line := range b.lines {
		widest = max(widest, b.face.width(line))
	}
	return widest
}

func (f *face) width(text string) (width int) {
	for _, r := range text {
		width += f.glyph(r).advance
	}
	return width
}

// ellipsis stands for text that is cut off, or that the font lacks.
const ellipsis = "…"

// fit takes the first of the faces in which the text has room, and cuts it where it has none in the last.
func fit(text string, width, mostLines int, faces ...*face) (b block) {
	text = drawable(text)
	for _, f := range faces {
		b = block{face: f}
		rest := text
		for rest != "" && len(b.lines) < mostLines {
			var line string
			line, rest = f.breakLine(rest, width)
			b.lines = append(b.lines, line)
		}
		if rest == "" {
			return b
		}
	}
	last := &b.lines[len(b.lines)-1]
	*last, _ = b.face.breakLine(*last, width-b.face.width(ellipsis))
	*last += ellipsis
	return b
}

// breakLine prefers a late space, and then any space or hyphen, so that no number is split.
func (f *face) breakLine(text string, width int) (line, rest string) {
	for i, r := range text {
		width -= f.glyph(r).advance
		if width >= 0 {
			continue
		}
		if space := strings.LastIndex(text[:i+1], " "); space > i/2 {
			i = space
		} else if separator := strings.LastIndexAny(text[:i], " -"); separator > 0 {
			i = separator + 1
		}
		return strings.TrimSpace(text[:i]), strings.TrimSpace(text[i:])
	}
	return text, ""
}

// drawable puts one ellipsis for each stretch of characters that the font lacks, and drops invisible ones.
func drawable(text string) string {
	var kept strings.Builder
	for _, r := range norm.NFC.String(text) {
		switch {
		case unicode.IsSpace(r):
			kept.WriteByte(' ')
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Mn):
		case regular24.glyph(r).isInFont:
			kept.WriteRune(r)
		case !strings.HasSuffix(strings.TrimSpace(kept.String()), ellipsis):
			kept.WriteString(ellipsis)
		}
	}
	return strings.Join(strings.Fields(kept.String()), " ")
}
