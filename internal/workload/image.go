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
	return min(i.Width, i.Height) >= 8 && max(i.Width, i.Height) <= maxImageSide && i.Count >= 1 && i.Count <= maxImages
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
			picture.SetRGBA(x, y, color.RGBA{uint8(200*x/i.Width + grain), uint8(200*y/i.Height + grain), uint8(100 + grain), 255})
		}
	}
	var file bytes.Buffer
	_ = jpeg.Encode(&file, picture, nil) // a buffer takes any valid picture
	return file.Bytes()
}

// vary makes another picture, which a server's image cache has not seen, without encoding one:
// changing the quantisation table changes the pixels that the same data decodes to.
func vary(painted []byte, random *rand.Rand) []byte {
	const tableHeader, varied = 5, 16
	file := slices.Clone(painted)
	table := file[bytes.Index(file, []byte{0xff, 0xdb})+tableHeader:]
	for i := 1; i <= varied; i++ {
		table[i] += byte(random.IntN(16))
	}
	return file
}
