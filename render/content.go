package render

import (
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"infercard/internal/badinput"
)

// Files of these kinds are published even where no page links to them, unless a draft does.
var copiedExtensions = []string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".pdf"}

// A note is the user's Markdown that is shown on a generated page.
type note struct {
	html   template.HTML
	source string
}

// A userPage is a Markdown file of the content folder.
type userPage struct {
	document
	// path is where it is published, or the generated page that it is a note on.
	path           string
	isNote, isPost bool
}

// readContent finds the pages, the posts and the navigation, and copies the files that go with them.
func (s *site) readContent() error {
	names, err := s.contentFiles()
	errs := []error{err, s.readFooter()}
	var drafts []*userPage
	for _, name := range names {
		if !isMarkdown(name) {
			continue
		}
		doc, err := readMarkdown(s.Context, filepath.Join(s.Content, name))
		if errors.Is(err, errTooSlow) || s.Context.Err() != nil {
			return err // its conversion is still going
		}
		errs = append(errs, err)
		p := &userPage{document: doc, path: pagePath(name)}
		if doc.isDraft {
			drafts = append(drafts, p)
		} else {
			s.userPages = append(s.userPages, p)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	s.placePages()
	return s.copyFiles(names, drafts)
}

func (s *site) placePages() {
	var ownLinks []link
	for _, p := range s.userPages {
		lower := strings.ToLower(p.path)
		switch {
		case lower == "index.html" || s.index.isTopicPage(lower):
			p.path, p.isNote = lower, true
		case lower == methodologyPath:
			p.path = lower
		case lower == postsPath: // it is a note if there are posts
		case !p.date.IsZero():
			p.isPost = true
			s.posts = append(s.posts, post{Path: p.path, Title: p.title, Summary: p.summary, Date: p.date})
		case strings.HasPrefix(lower, "models/") || strings.HasPrefix(lower, "hardware/"):
			s.warnOfStrayNote(p.source)
		case !strings.Contains(p.path, "/"):
			ownLinks = append(ownLinks, link{Text: p.title, Path: escapePath(p.path)})
		}
	}
	s.listPosts()
	s.Nav = append(s.Nav, ownLinks...)
}

// copyFiles publishes each file that a page or the footer links to, and the pictures that belong to no draft.
func (s *site) copyFiles(names []string, drafts []*userPage) error {
	linked, ofDrafts := linksOf(s.userPages), linksOf(drafts)
	maps.Copy(linked, s.footerLinks())

	var errs []error
	for _, name := range names {
		ref, isLinked := linked[name]
		_, isLinkedByDraft := ofDrafts[name]
		mentionsIt := func(draft *userPage) bool { return draft.mentions(name) }
		switch {
		case !isLinked && (isLinkedByDraft || slices.ContainsFunc(drafts, mentionsIt)):
		case slices.Contains(copiedExtensions, strings.ToLower(path.Ext(name))):
			errs = append(errs, s.copyContent(name))
		case !isLinked || isMarkdown(name):
		case s.mayBePrivate(name):
			const refusal = "%s: links to %s, which is a symbolic link or among a run's replies; link to a copy"
			errs = append(errs, badinput.Errorf(refusal, ref.source, name))
		default:
			errs = append(errs, s.copyContent(name))
		}
	}
	return errors.Join(errs...)
}

// mentions goes by a file's name alone, as a draft may give it in HTML or in its front matter.
func (draft *userPage) mentions(file string) bool {
	name := path.Base(file)
	spellings := regexp.QuoteMeta(name) + "|" + regexp.QuoteMeta(escapePath(name))
	isMentioned, err := regexp.MatchString(`[^\w.-](`+spellings+`)`, draft.draftText)
	return isMentioned || err != nil
}

func linksOf(pages []*userPage) map[string]reference {
	links := map[string]reference{}
	for _, p := range pages {
		maps.Copy(links, referencesIn(p.path, p.source, []byte(p.html)))
	}
	return links
}

// mayBePrivate holds for the replies of a run outside the results folder, and for a file that could lead anywhere.
func (s *site) mayBePrivate(name string) bool {
	info, err := os.Lstat(filepath.Join(s.Content, name))
	isPlainFile := err == nil && info.Mode().IsRegular()
	return !isPlainFile || slices.Contains(strings.Split(path.Dir(name), "/"), "replies")
}

func (s *site) copyContent(name string) error {
	data, err := readInside(s.Content, name)
	if err != nil {
		return err
	}
	return s.out.write(name, data)
}

// writeContent fills in the embeds, writes the user's pages, and keeps the notes for the generated ones.
func (s *site) writeContent() error {
	var errs []error
	for _, p := range s.userPages {
		errs = append(errs, embedder{site: s, doc: p}.fill())
		// A note on the methodology tells writeMethodology that the user's page takes the place of its own.
		if p.isNote || p.path == methodologyPath {
			s.notes[p.path] = note{html: p.html, source: p.source}
		}
		if !p.isNote {
			errs = append(errs, s.writeUserPage(p))
		}
	}
	return errors.Join(append(errs, s.writePostList())...)
}

func (s *site) writeUserPage(p *userPage) (err error) {
	written := page{Path: p.path, Title: p.title, Description: p.summary, Data: p.html, source: p.source}
	if p.summary == "" {
		written.Description = p.title + " · " + s.Title
	}
	if slices.ContainsFunc(p.embeds, func(e embed) bool { return e.kind == chartKey }) {
		written.HasCharts = true
		written.Scripts = []string{"judge", "curves", "embed"}
	}
	if p.isPost {
		written.Section = postsPath
		written.preview = s.postPreview(p)
		if written.Data, err = s.withDate(p); err != nil {
			return err
		}
	}
	return s.writePage("page.html", written)
}

func (s *site) warnOfStrayNote(source string) {
	const remedy = "Name it as the model's or hardware's page is named."
	fmt.Fprintf(s.Log, "%s joins no page, so it is a page of its own. %s\n", source, remedy)
}

// contentFiles lists the folder, without hidden files, results, or the site itself.
func (s *site) contentFiles() ([]string, error) {
	if _, err := os.Stat(s.Content); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	err := fs.WalkDir(os.DirFS(s.Content), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() {
			if hidden || s.isResultsOrOutput(name) {
				return fs.SkipDir
			}
			return nil
		}
		if !hidden {
			names = append(names, name)
		}
		return nil
	})
	if err != nil {
		return nil, badinput.Errorf("%s: %w; give --content a readable folder", s.Content, err)
	}
	return names, nil
}

// isResultsOrOutput takes the name of a folder inside the content folder.
func (s *site) isResultsOrOutput(name string) bool {
	dir := filepath.Join(s.Content, name)
	return name == "results" || sameFile(dir, s.Results) || sameFile(dir, s.Out)
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
