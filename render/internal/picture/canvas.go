package picture

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"sync"
)

// The palette has 16 colours, so that a pixel takes half a byte: three plain ones, and the shades of each ink.
const (
	paper = iota
	rule
	doubtPanel
	darkInk   ink = 3
	quietInk      = darkInk + shades
	accentInk     = quietInk + shades
	doubtInk      = accentInk + shades

	shades = 3
)

// An ink is the place in the palette of its faintest shade.
type ink uint8

func (i ink) solid() uint8 { return uint8(i) + shades - 1 }

func opaque(rgb int) color.RGBA {
	return color.RGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 0xff}
}

// palette has red, green and blue for each colour. All but the accent are the built-in theme's.
func palette(accent color.RGBA) (channels []byte) {
	for _, plain := range []color.RGBA{paper: opaque(0xffffff), rule: opaque(0xdde2e8), doubtPanel: opaque(0xfbe9b0)} {
		channels = append(channels, plain.R, plain.G, plain.B)
	}
	for _, solid := range []color.RGBA{opaque(0x1a2129), opaque(0x586472), accent, opaque(0x6e4b00)} {
		for shade := 1; shade <= shades; shade++ {
			onWhite := func(value uint8) uint8 { return uint8(0xff - (0xff-int(value))*shade/shades) }
			channels = append(channels, onWhite(solid.R), onWhite(solid.G), onWhite(solid.B))
		}
	}
	return channels
}

// rowBytes are a PNG row's: a zero for no filter, and then two pixels in each.
const rowBytes = 1 + Width/2

// A canvas holds its pixels as a PNG file does, since image/png would make a picture take four times as long.
type canvas struct {
	rows       [Height * rowBytes]byte
	compressor *zlib.Writer
}

var canvases = sync.Pool{New: func() any {
	compressor, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return &canvas{compressor: compressor}
}}

func (c *canvas) set(x, y int, index uint8) {
	if x < 0 || x >= Width || y < 0 || y >= Height {
		return
	}
	pair := &c.rows[y*rowBytes+1+x/2]
	if x%2 == 0 {
		*pair = *pair&0x0f | index<<4
	} else {
		*pair = *pair&0xf0 | index
	}
}

func (c *canvas) fill(area image.Rectangle, index uint8) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			c.set(x, y, index)
		}
	}
}

// write returns the y under the text.
func (c *canvas) write(left, y int, colour ink, text block) int {
	for _, line := range text.lines {
		x := left
		for _, r := range line {
			g := text.face.glyph(r)
			for _, dot := range g.dots {
				c.set(x+int(dot.x), y+int(dot.y), uint8(colour)+dot.shade)
			}
			x += g.advance
		}
		y += text.face.lineHeight()
	}
	return y
}

func (c *canvas) png(palette []byte) []byte {
	var compressed bytes.Buffer
	c.compressor.Reset(&compressed)
	_, _ = c.compressor.Write(c.rows[:]) // a buffer does not fail
	_ = c.compressor.Close()

	const bitsAPixel, paletted = 4, 3
	header := binary.BigEndian.AppendUint32(nil, Width)
	header = binary.BigEndian.AppendUint32(header, Height)
	header = append(header, bitsAPixel, paletted, 0, 0, 0)

	file := []byte("\x89PNG\r\n\x1a\n")
	file = appendChunk(file, "IHDR", header)
	file = appendChunk(file, "PLTE", palette)
	file = appendChunk(file, "IDAT", compressed.Bytes())
	return appendChunk(file, "IEND", nil)
}

func appendChunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
