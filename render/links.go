package render

import (
	"bytes"
	"errors"
	"html"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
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
	found := map[string]reference{}
	// Text is escaped, in scripts too, so these bytes occur only in real attributes.
	for _, attribute := range []string{` href="`, ` src="`} {
		for _, rest := range bytes.Split(content, []byte(attribute))[1:] {
			value, _, _ := bytes.Cut(rest, []byte(`"`))
			written := html.UnescapeString(string(value))
			target, err := url.Parse(written)
			if err != nil || target.IsAbs() || target.Host != "" || target.Path == "" {
				continue
			}
			place := path.Join(path.Dir(pagePath), target.Path)
			if path.IsAbs(target.Path) {
				place = target.Path // no file has this name: it would break under a sub-path
			}
			found[place] = reference{source, written}
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.paths = append(l.paths, pagePath); l.targets == nil {
		l.targets = map[string]reference{}
	}
	maps.Copy(l.targets, found)
}

func (l *pageList) checkLinks(out *output) error {
	var broken []error
	for _, place := range slices.Sorted(maps.Keys(l.targets)) {
		ref := l.targets[place]
		switch {
		case strings.HasPrefix(place, "/"):
			broken = append(broken, badinput.Errorf("%s: the link %q starts at the domain's root, and would break under a sub-path; make it relative", ref.source, ref.written))
		case !out.willHave(place) && !out.willHave(path.Join(place, "index.html")):
			broken = append(broken, badinput.Errorf("%s: the link %q leads to no file of the site; mend or remove it", ref.source, ref.written))
		}
	}
	return errors.Join(broken...)
}
