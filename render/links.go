package render

import (
	"bytes"
	"errors"
	"html"
	"maps"
	"net/url"
	"path"
	"slices"
	"sync"

	"infercard/internal/badinput"
)

// pageList knows every page, and every place inside the site that one links to.
type pageList struct {
	mu      sync.Mutex
	paths   []string
	targets map[string]reference
}

// A reference is a link as it was written, and the file that it came from.
type reference struct{ source, written string }

func (l *pageList) add(pagePath, source string, content []byte) {
	found := referencesIn(pagePath, source, content)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.paths = append(l.paths, pagePath)
	if l.targets == nil {
		l.targets = map[string]reference{}
	}
	maps.Copy(l.targets, found)
}

// referencesIn gives a page's links within the site, by the paths that they lead to.
func referencesIn(pagePath, source string, content []byte) map[string]reference {
	found := map[string]reference{}
	for _, written := range linksIn(content) {
		if target, inside := linkTarget(pagePath, written); inside {
			found[target] = reference{source: source, written: written}
		}
	}
	return found
}

// escapePath makes a relative link of a path.
func escapePath(name string) string { return (&url.URL{Path: name}).String() }

// linksIn gives the value of every href and src attribute.
func linksIn(content []byte) []string {
	var links []string
	// Text is escaped, in scripts too, so these bytes occur only in real attributes.
	for _, opening := range []string{` href="`, ` src="`} {
		pieces := bytes.Split(content, []byte(opening))
		for _, afterOpening := range pieces[1:] {
			value, _, _ := bytes.Cut(afterOpening, []byte(`"`))
			links = append(links, html.UnescapeString(string(value)))
		}
	}
	return links
}

// linkTarget gives the path that a link leads to, from the site's top.
// A link from the domain's root keeps its slash, so that checkLinks can refuse it.
func linkTarget(pagePath, written string) (target string, inside bool) {
	address, isLocal := parseLocalURL(written)
	if !isLocal || address.Path == "" {
		return "", false
	}
	if path.IsAbs(address.Path) {
		return address.Path, true
	}
	return path.Join(path.Dir(pagePath), address.Path), true
}

// parseLocalURL accepts only a link that names no scheme and no host.
func parseLocalURL(written string) (address *url.URL, isLocal bool) {
	address, err := url.Parse(written)
	if err != nil {
		return nil, false
	}
	return address, !address.IsAbs() && address.Host == ""
}

func (l *pageList) checkLinks(out *output) error {
	const (
		fromRoot = "%s: the link %q starts at the domain's root, and would break under a sub-path; make it relative"
		noFile   = "%s: the link %q leads to no file of the site; mend or remove it"
	)
	var broken []error
	for _, target := range slices.Sorted(maps.Keys(l.targets)) {
		ref := l.targets[target]
		folderIndex := path.Join(target, "index.html")
		switch {
		case path.IsAbs(target):
			broken = append(broken, badinput.Errorf(fromRoot, ref.source, ref.written))
		case !out.willHave(target) && !out.willHave(folderIndex):
			broken = append(broken, badinput.Errorf(noFile, ref.source, ref.written))
		}
	}
	return errors.Join(broken...)
}
