package plan

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/image/colornames"

	"infercard/internal/badinput"
)

// Site is the plan's site table.
type Site struct {
	Title, URL string
	// RawURL is where run folders are hosted, if not on the site. License is the data's.
	RawURL, License string
	// Logo is a picture's file, Accent a colour as #rrggbb, and Footer is Markdown.
	Logo, Accent, Footer string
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
		"logo":    &site.Logo,
		"accent":  &site.Accent,
		"footer":  &site.Footer,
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
	s.add(s.path+": site.logo", checkLogo(site.Logo))
	site.Logo = s.resolve(site.Logo)
	site.Accent, err = hexColour(site.Accent)
	s.add(s.path+": site.accent", err)
	return site
}

var logoExtensions = []string{".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp"}

// checkLogo does not look for the file, which a machine that only measures need not have.
func checkLogo(file string) error {
	isPicture := slices.Contains(logoExtensions, strings.ToLower(filepath.Ext(file)))
	if file == "" || isPicture && !strings.Contains(file, "://") {
		return nil
	}
	endings := strings.Join(logoExtensions, ", ")
	return fmt.Errorf("must be a file from the plan's folder, which ends in one of: %s", endings)
}

var hexDigits = regexp.MustCompile(`^#?([0-9a-f]{3}|[0-9a-f]{6})$`)

// hexColour takes #rgb, #rrggbb or a name of CSS, and gives #rrggbb.
func hexColour(written string) (string, error) {
	colour := strings.ToLower(strings.TrimSpace(written))
	if colour == "" {
		return "", nil
	}
	if named, isName := colornames.Map[colour]; isName {
		return fmt.Sprintf("#%02x%02x%02x", named.R, named.G, named.B), nil
	}
	match := hexDigits.FindStringSubmatch(colour)
	if match == nil {
		return "", fmt.Errorf(`%q is not a colour; write one such as "#0b62b8" or "teal"`, written)
	}
	digits := match[1]
	if len(digits) == 3 {
		return fmt.Sprintf("#%[1]c%[1]c%[2]c%[2]c%[3]c%[3]c", digits[0], digits[1], digits[2]), nil
	}
	return "#" + digits, nil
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
