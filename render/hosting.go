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
	nearSiteCap  = 900_000_000
)

// writeForHosts writes the files that hosts and crawlers look for.
func (s *site) writeForHosts() error {
	notFound, err := s.execute("404.html", page{Path: "404.html"})
	if err != nil {
		return err
	}
	if err := errors.Join(s.out.write("404.html", notFound), s.out.writeUnlessTheirs(".nojekyll", nil)); err != nil || s.URL == "" {
		return err
	}
	type entry struct {
		Address string `xml:"loc"`
	}
	sitemap := struct {
		XMLName xml.Name `xml:"http://www.sitemaps.org/schemas/sitemap/0.9 urlset"`
		Pages   []entry  `xml:"url"`
	}{}
	for _, name := range slices.Sorted(slices.Values(s.pages.paths)) {
		sitemap.Pages = append(sitemap.Pages, entry{s.address(name)})
	}
	encoded, err := xml.MarshalIndent(sitemap, "", " ")
	if err != nil {
		return err
	}
	return s.out.write("sitemap.xml", append([]byte(xml.Header), encoded...))
}

func (s *site) warnOfSize() {
	total := 0
	for _, name := range slices.Sorted(maps.Keys(s.out.written)) {
		size := s.out.written[name]
		if total += size; size > maxFileBytes {
			fmt.Fprintf(s.Log, "%s is %.0f MiB, and Cloudflare Pages takes no file over 25 MiB.\n", name, float64(size)/(1<<20))
		}
	}
	if total > nearSiteCap {
		fmt.Fprintf(s.Log, "The site is %d MB, and GitHub Pages takes 1 GB. Host the run folders elsewhere, and name that place with site.raw_url.\n", total/1_000_000)
	}
}
