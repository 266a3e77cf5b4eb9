package sim

import (
	"encoding/base64"
	"encoding/json"
	"image"
	_ "image/jpeg" // the formats whose size can be read
	_ "image/png"
	"strings"
)

// pixelsPerToken is that of Qwen's vision models.
const pixelsPerToken = 28 * 28

// content is a message's text, and the tokens of its images.
type content struct {
	text        string
	imageTokens int
}

// UnmarshalJSON takes text, or a list of parts.
func (c *content) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.text) == nil {
		return nil
	}
	var parts []struct {
		Text  string
		Image struct{ URL string } `json:"image_url"`
	}
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	for _, part := range parts {
		c.text += part.Text
		_, encoded, isImage := strings.Cut(part.Image.URL, ";base64,")
		if !isImage {
			continue
		}
		file := base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded))
		size, _, err := image.DecodeConfig(file)
		if err != nil {
			return err
		}
		c.imageTokens += size.Width * size.Height / pixelsPerToken
	}
	return nil
}
