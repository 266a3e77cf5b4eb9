package render

import "time"

// A post is a page with a date.
type post struct {
	// Path is from the site's top, and is not escaped.
	Path, Title, Summary string
	Date                 time.Time
}
