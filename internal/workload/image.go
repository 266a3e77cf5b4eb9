package workload

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"math/rand/v2"
	"slices"
)

const (
	maxImageSide = 8192
	maxImages    = 64
)

// Image is the generated pictures that each request carries.
type Image struct{ Width, Height, Count int }

func (i Image) valid() bool {
	sizeOK := min(i.Width, i.Height) >= 8 && max(i.Width, i.Height) <= maxImageSide
	countOK := 1 <= i.Count && i.Count <= maxImages
	return sizeOK && countOK
}

// String is the form that is stored.
func (i Image) String() string {
	if i.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%dx%dx%d", i.Width, i.Height, i.Count)
}

// paint returns a JPEG of a grainy gradient, about the size of a photograph's.
func (i Image) paint() []byte {
	random := rand.New(rand.NewPCG(1, 1))
	picture := image.NewRGBA(image.Rect(0, 0, i.Width, i.Height))
	for y := range i.Height {
		for x := range i.Width {
			grain := random.IntN(48)
			picture.SetRGBA(x, y, color.RGBA{
				R: uint8(200*x/i.Width + grain),
				G: uint8(200*y/i.Height + grain),
				B: uint8(100 + grain),
				A: 255,
			})
		}
	}
	var file bytes.Buffer
	_ = jpeg.Encode(&file, picture, nil) // a buffer takes any valid picture
	return file.Bytes()
}

// vary makes another picture, which a server's image cache has not seen, without encoding one:
// changing the quantisation table changes the pixels that the same data decodes to.
func vary(painted []byte, random *rand.Rand) []byte {
	const (
		tableMarker      = "\xff\xdb"
		tableHeaderBytes = 5
		variedEntries    = 16
	)
	file := slices.Clone(painted)
	marker := bytes.Index(file, []byte(tableMarker))
	table := file[marker+tableHeaderBytes:]
	for i := 1; i <= variedEntries; i++ {
		table[i] += byte(random.IntN(16))
	}
	return file
}
