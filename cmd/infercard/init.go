package main

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"infercard/internal/badinput"
)

//go:embed all:starter
var starter embed.FS

// buildSource is set by the linker to GIT_URL#COMMIT, where the checkout has an origin.
var buildSource string

// sourceMark stands in the starter's workflows for where infercard comes from.
const sourceMark = "@SOURCE@"

// A source is published inside a workflow's expression. So these leave no room for a user, a password,
// a query or a quote.
var (
	gitSource     = regexp.MustCompile(`^(https?|git|file)://[\w.:-]*/[\w.~%+/-]+#\w[\w.+/-]*$`)
	archiveSource = regexp.MustCompile(`^(https?://[\w.:-]+/)?[\w.][\w.~%+/-]*\.tar\.gz#[0-9a-fA-F]{64}$`)
	namesArchive  = regexp.MustCompile(`\.tar\.gz#`)
)

const (
	initHelp = "" +
		"Write a starter plan, content and GitHub workflows. Files that exist are left as they are, unless empty."
	sourceUsage = "" +
		"the `SOURCE` from which the workflows install infercard: GIT_URL#REF, or ARCHIVE.tar.gz#SHA256"
	// badSource does not quote the source, which may hold a password.
	badSource = "" +
		"--source: give https://HOST/REPOSITORY#REF, or an archive's URL or relative path as NAME.tar.gz#SHA256." +
		" It will be published, so it can have no user, password or query"
	noSource = "" +
		"%s does not say where infercard comes from, as this build knows no public origin. " +
		"Before you push, remove it and run `infercard init --source GIT_URL#REF`."
)

func (a app) initCommand() *cobra.Command {
	var source string
	command := &cobra.Command{
		Use:     "init [DIR]",
		Short:   "Write a starter plan and content",
		Long:    initHelp,
		Example: "  infercard init my-board\n  infercard init --source https://example.com/infercard.git#main",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := "."
			if len(args) > 0 && args[0] != "" {
				dir = args[0]
			}
			if source != "" && !isPublishable(source) {
				return badinput.Errorf(badSource)
			}
			return badinput.Mark(a.writeStarter(dir, source))
		},
	}
	command.Flags().StringVar(&source, "source", defaultSource(), sourceUsage)
	return command
}

func defaultSource() string {
	if !isPublishable(buildSource) {
		return ""
	}
	return buildSource
}

func isPublishable(source string) bool {
	if namesArchive.MatchString(source) {
		return archiveSource.MatchString(source)
	}
	return gitSource.MatchString(source)
}

func (a app) writeStarter(dir, source string) error {
	files, _ := fs.Sub(starter, "starter") // embedded files can always be read
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, _ error) error {
		target := filepath.Join(dir, name)
		if entry.IsDir() {
			return os.MkdirAll(target, 0o755)
		}
		if holdsSomething(target) {
			a.progress.Line("Kept %s, which exists", target)
			return nil
		}
		template, _ := fs.ReadFile(files, name)
		content := bytes.ReplaceAll(template, []byte(sourceMark), []byte(source))
		// Written whole or not at all, since the next init would keep half a file.
		err := renameio.WriteFile(target, content, 0o644, renameio.WithTempDir(filepath.Dir(target)))
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		fmt.Fprintln(a.stdout, target)
		if bytes.Contains(template, []byte(sourceMark)) {
			a.reportSource(target, source)
		}
		return nil
	})
}

func holdsSomething(path string) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	return !info.Mode().IsRegular() || info.Size() > 0
}

func (a app) reportSource(workflow, source string) {
	if source == "" {
		a.progress.Line(noSource, workflow)
		return
	}
	a.progress.Line("%s installs %s, which it must be able to fetch without a password.", workflow, source)
}
