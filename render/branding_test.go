package render_test

import (
	"path/filepath"
	"testing"

	"infercard/render"
)

func TestALogoAnAccentAndAFooter(t *testing.T) {
	o := project(t)
	addRun(t, o, "one", 100, nil)
	o.Logo = filepath.Join(t.TempDir(), "Logo.SVG")
	o.Accent = "#7a1fa2"
	o.Footer = "[Terms](terms.txt), [about](about.md#us), [us](https://example.org), [mail](mailto:a@example.org) <b>"
	refuses(t, o, "site.logo", "Logo.SVG")
	save(t, o.Logo, "<svg/>")
	save(t, o.Content+"/terms.txt", "terms")
	refuses(t, o, `site.footer: the link "about.html#us"`)
	save(t, o.Content+"/about.md", "# About")

	site := build(t, o)
	card := site["runs/one/index.html"]
	holds(t, card, `<img src="../../static/site-logo.svg"`, `href="../../terms.txt"`, `href="../../about.html#us"`,
		`href="https://example.org"`, `href="mailto:a@example.org"`)
	omits(t, between(t, card, "<footer>", "</footer>"), "<b>")
	holds(t, site["static/site.css"], "#7a1fa2")

	preview := &render.Preview{Options: func() (render.Options, error) { return o, nil }}
	for _, logo := range []string{"<svg/>", "<svg></svg>"} {
		save(t, o.Logo, logo)
		_, err := preview.Refresh()
		must(t, err)
		holds(t, files(t, o.Out)["static/site-logo.svg"], logo)
	}
}
