package render

import (
	"strings"

	"infercard/internal/figure"
	"infercard/render/internal/picture"
)

// sitePicturePath is the picture of every page that has none of its own.
const sitePicturePath = "site.preview.png"

func (s *site) sitePreview() picture.Preview {
	const about = "Capacity, latency, cost and accuracy of language models, by hardware and serving engine."
	return picture.Preview{Site: s.host(), Title: s.Title, Text: about}
}

// host is the site's address as people write it, or nothing.
func (s *site) host() string {
	_, address, _ := strings.Cut(s.URL, "://")
	return strings.TrimSuffix(address, "/")
}

func (s *site) writePicture(name string, preview picture.Preview) error {
	return s.out.write(name, preview.PNG(s.pictureAccent()))
}

// A sharedImage is a page's og:image.
type sharedImage struct {
	Address, Alt  string
	Width, Height int
}

// Image has an address from the page itself where the site has no URL. Few networks follow that, but serve shows it.
func (p page) Image() sharedImage {
	image := sharedImage{Address: p.Site.address(p.picturePath()), Width: picture.Width, Height: picture.Height}
	if p.Site.URL == "" {
		image.Address = p.Root() + image.Address
	}
	image.Alt = p.Site.Title
	if p.preview != nil {
		image.Alt = inSentences(p.preview.Title, p.preview.Subtitle, describe(*p.preview))
	}
	return image
}

func (p page) picturePath() string {
	if p.preview == nil {
		return sitePicturePath
	}
	return strings.TrimSuffix(p.Path, ".html") + ".preview.png"
}

// describe says what a picture shows under its title. The marks come first, as a network cuts a description short.
func describe(p picture.Preview) string {
	parts := []string{marksInWords(p.Marks), p.Text}
	for _, f := range p.Figures {
		parts = append(parts, f.Label+": "+figureInWords(f))
	}
	return inSentences(append(parts, p.Footer, p.Byline)...)
}

func marksInWords(marks []string) string {
	if len(marks) == 0 {
		return ""
	}
	return "Marked: " + strings.Join(marks, ", ")
}

func figureInWords(f picture.Figure) string {
	text := figure.Join(" ", f.Value, strings.Join(f.Notes, ", "))
	if f.Doubts != "" {
		text += " (" + f.Doubts + ")"
	}
	return text
}

func inSentences(parts ...string) string {
	var sentences []string
	for _, part := range parts {
		if part != "" && !strings.ContainsAny(part[len(part)-1:], ".?!") {
			part += "."
		}
		sentences = append(sentences, part)
	}
	return figure.Join(" ", sentences...)
}
