package render

import (
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// The limits of the common static hosts.
const (
	maxFileBytes = 25 << 20
	// largeSiteBytes is a little under the most that GitHub Pages takes.
	largeSiteBytes = 900_000_000
)

type sitemap struct {
	XMLName xml.Name       `xml:"http://www.sitemaps.org/schemas/sitemap/0.9 urlset"`
	Pages   []sitemapEntry `xml:"url"`
}

type sitemapEntry struct {
	Address string `xml:"loc"`
}

// writeForHosts writes the files that hosts, crawlers and feed readers look for.
func (s *site) writeForHosts() error {
	notFound, err := s.execute("404.html", page{Path: "404.html"})
	if err != nil {
		return err
	}
	notFoundErr := s.out.write("404.html", notFound)
	noJekyllErr := s.out.writeUnlessUsersFile(".nojekyll", nil)
	pictureErr := s.writePicture(sitePicturePath, s.sitePreview())
	if err := errors.Join(notFoundErr, noJekyllErr, pictureErr, s.writeFeed()); err != nil {
		return err
	}
	if s.URL == "" {
		return nil
	}
	return s.writeSitemap()
}

func (s *site) writeSitemap() error {
	var list sitemap
	for _, name := range slices.Sorted(slices.Values(s.pages.paths)) {
		list.Pages = append(list.Pages, sitemapEntry{Address: s.address(name)})
	}
	return s.writeXML("sitemap.xml", list)
}

func (s *site) writeXML(name string, document any) error {
	encoded, err := xml.MarshalIndent(document, "", " ")
	if err != nil {
		return err
	}
	return s.out.write(name, []byte(xml.Header), encoded, []byte("\n"))
}

func (s *site) warnOfSize() {
	total := 0
	for _, name := range slices.Sorted(maps.Keys(s.out.written)) {
		size := s.out.written[name]
		total += size
		if size > maxFileBytes {
			mebibytes := float64(size) / (1 << 20)
			fmt.Fprintf(s.Log, "%s is %.0f MiB, and Cloudflare Pages takes no file over 25 MiB.\n", name, mebibytes)
		}
	}
	if total > largeSiteBytes {
		const remedy = "Host the run folders elsewhere, and name that place with site.raw_url."
		megabytes := total / 1_000_000
		fmt.Fprintf(s.Log, "The site is %d MB, and GitHub Pages takes 1 GB. %s\n", megabytes, remedy)
	}
}
