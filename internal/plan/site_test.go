package plan

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestASitesLogoAndAccent(t *testing.T) {
	file := filepath.Join(t.TempDir(), "infercard.toml")
	read := func(line string) (*Plan, error) {
		if err := os.WriteFile(file, []byte("[site]\n"+line), 0o644); err != nil {
			t.Fatal(err)
		}
		return Read(file, Flags{})
	}
	for line, want := range map[string]Site{
		`logo = "art/logo.PNG"`: {Logo: filepath.Join(filepath.Dir(file), "art/logo.PNG")},
		`accent = "#0A7"`:       {Accent: "#00aa77"},
		`accent = "0B62B8"`:     {Accent: "#0b62b8"},
		`accent = "Teal"`:       {Accent: "#008080"},
	} {
		if p, err := read(line); err != nil || p.Site != want {
			t.Errorf("%s: got %+v, %v", line, p, err)
		}
	}
	for line, want := range map[string]string{
		`logo = ".env"`:                      "site.logo: must be a file",
		`logo = "https://example.org/a.png"`: "site.logo: must be a file",
		`accent = "red; background: url(a)"`: "site.accent",
		`accent = "#12345"`:                  "is not a colour",
	} {
		if _, err := read(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
