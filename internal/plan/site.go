package plan

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"infercard/internal/badinput"
)

// Site is the plan's site table.
type Site struct {
	Title, URL string
	// RawURL is where run folders are hosted, if not on the site. License is the data's.
	RawURL, License string
}

func (s *source) readSite(value any) (site Site) {
	if value == nil {
		return site
	}
	entries, err := tableOf(text)(value)
	s.add(s.path+": site", err)
	fields := map[string]*string{
		"title":   &site.Title,
		"url":     &site.URL,
		"raw_url": &site.RawURL,
		"license": &site.License,
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		place := s.path + ": site." + name
		if field, ok := fields[name]; ok {
			*field = entries[name]
		} else {
			s.addf(place, "unknown key; %s", badinput.Suggest(name, slices.Collect(maps.Keys(fields))))
		}
		if strings.HasSuffix(name, "url") {
			s.add(place, CheckSiteURL(entries[name]))
		}
	}
	return site
}

// CheckSiteURL reports an address that links could not be built on.
func CheckSiteURL(address string) error {
	u, err := url.Parse(address)
	if err != nil || !isPublic(u) {
		return errors.New("must be a whole public address, such as https://example.org/board/")
	}
	return nil
}

func isPublic(u *url.URL) bool {
	onTheWeb := u.Scheme == "https" || u.Scheme == "http"
	return onTheWeb && u.Host != "" && u.User == nil
}
