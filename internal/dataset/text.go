package dataset

import (
	"fmt"
	"io"
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"infercard/internal/badinput"
)

// Text drops a byte-order mark, and decodes the UTF-16 that one announces.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadText returns a small file that a user typed.
func ReadText(path string, maxMiB int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", badinput.Mark(err)
	}
	defer file.Close()
	maxBytes := int64(maxMiB) << 20
	tooLarge := badinput.Errorf("%s: is over the limit of %d MiB; is it the right file?", path, maxMiB)
	if info, err := file.Stat(); err == nil && info.Size() > maxBytes {
		return "", tooLarge
	}
	text, err := io.ReadAll(io.LimitReader(Text(file), maxBytes+1))
	if int64(len(text)) > maxBytes { // a pipe has no size
		return "", tooLarge
	}
	if err != nil {
		return "", badinput.Errorf("%s: %w", path, err)
	}
	return string(text), nil
}

// maxNesting is far above any real TOML file's. Past it, the parser's time and memory grow steeply.
const maxNesting = 64

// keyPart is one part of a dotted TOML key, bare or quoted, with the dot after it.
const keyPart = `(?:[\w-]+|"[^"\n]*"|'[^'\n]*')[ \t]*\.[ \t]*`

var longDottedKey = regexp.MustCompile(fmt.Sprintf(`(?:%s){%d}`, keyPart, maxNesting))

// ReadTOML returns the text of a plan or a task, if it is safe to parse.
func ReadTOML(path string) (string, error) {
	text, err := ReadText(path, 1)
	if err != nil {
		return "", err
	}
	if NestsTooDeep(text) {
		return "", badinput.Errorf("%s: nests over %d deep; is it the right file?", path, maxNesting)
	}
	return text, nil
}

// NestsTooDeep reports whether TOML is too deep to parse safely.
func NestsTooDeep(text string) bool {
	return bracketDepth(text) > maxNesting || longDottedKey.MatchString(text)
}

func bracketDepth(text string) (deepest int) {
	depth := 0
	for _, c := range text {
		switch c {
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(0, depth-1)
		}
		deepest = max(deepest, depth)
	}
	return deepest
}
