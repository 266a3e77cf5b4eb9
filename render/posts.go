package render

import (
	"cmp"
	"html/template"
	"slices"
	"strings"
	"time"
)

// postsPath lists the posts, on a site that has any.
const postsPath = "posts/index.html"

// A post is a page with a date.
type post struct {
	// Path is from the site's top, and is not escaped.
	Path, Title, Summary string
	Date                 time.Time
}

// Href is the path as a link needs it.
func (p post) Href() string { return escapePath(p.Path) }

// postsPage is the data of posts.html.
type postsPage struct {
	Intro template.HTML
	Posts []post
}

// listPosts sorts the posts, and gives their list a place in the navigation and any note.
func (s *site) listPosts() {
	if len(s.posts) == 0 {
		return
	}
	slices.SortFunc(s.posts, func(a, b post) int {
		return cmp.Or(b.Date.Compare(a.Date), strings.Compare(a.Path, b.Path))
	})
	s.Nav = append(s.Nav, link{Text: "Posts", Path: postsPath})
	for _, p := range s.userPages {
		if strings.EqualFold(p.path, postsPath) {
			p.path, p.isNote = postsPath, true
		}
	}
}

func (s *site) writePostList() error {
	if len(s.posts) == 0 {
		return nil
	}
	return s.writePage("posts.html", page{
		Path:        postsPath,
		Title:       "Posts",
		Description: "The posts of " + s.Title + ", newest first.",
		Data:        postsPage{Intro: s.notes[postsPath].html, Posts: s.posts},
	})
}

// withDate puts a post's date under its title.
func (s *site) withDate(doc *userPage) (template.HTML, error) {
	var date strings.Builder
	if err := s.templates.ExecuteTemplate(&date, "post-date", doc.date); err != nil {
		return "", s.themeError(err)
	}
	body := string(doc.html)
	titleEnd := 0
	if strings.HasPrefix(body, "<h1") {
		titleEnd = strings.Index(body, "</h1>") + len("</h1>")
	}
	return template.HTML(body[:titleEnd] + date.String() + body[titleEnd:]), nil // safe: both are HTML already
}
