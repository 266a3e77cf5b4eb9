package main

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"

	"infercard/internal/badinput"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/render"
)

type siteFlags struct {
	project
	content, theme, out, url, rawURL string
}

func (f *siteFlags) addFlags(command *cobra.Command) {
	f.project.addFlags(command)
	flags := command.Flags()
	flags.StringVar(&f.content, "content", "content", "the `DIR` of Markdown pages")
	flags.StringVar(&f.theme, "theme", "theme", "the `DIR` of files that replace the built-in theme's")
	flags.StringVar(&f.url, "url", "", "the site's public `URL`, in place of the plan's site.url")
	const rawURLUsage = "the `URL` under which run folders are hosted, in place of the plan's site.raw_url"
	flags.StringVar(&f.rawURL, "raw-url", "", rawURLUsage)
}

func (a app) siteOptions(command *cobra.Command, f siteFlags) (render.Options, error) {
	// A default folder may be absent. One that the user names must exist.
	for _, name := range []string{"content", "theme", "results"} {
		flag := command.Flags().Lookup(name)
		if !flag.Changed {
			continue
		}
		if err := needFolder(name, flag.Value.String()); err != nil {
			return render.Options{}, err
		}
	}
	if err := checkURLFlag("url", f.url); err != nil {
		return render.Options{}, err
	}
	if err := checkURLFlag("raw-url", f.rawURL); err != nil {
		return render.Options{}, err
	}
	p, err := f.optionalPlan()
	if err != nil {
		return render.Options{}, err
	}
	return render.Options{
		Context: command.Context(),
		Content: f.content,
		Results: f.resultsDir(p),
		Theme:   f.theme,
		Out:     f.out,
		Title:   p.Site.Title,
		License: p.Site.License,
		Logo:    p.Site.Logo,
		Accent:  p.Site.Accent,
		Footer:  p.Site.Footer,
		URL:     cmp.Or(f.url, p.Site.URL),
		RawURL:  cmp.Or(f.rawURL, p.Site.RawURL),
		Terms:   termsOf(p),
		Fits:    &render.FitCache{Dir: filepath.Join(a.cache(), "fits"), Build: thisBuild()},
		Log:     a.stderr,
	}, nil
}

// thisBuild is the program's checksum, since a version does not tell two working copies apart.
// A program that cannot read itself matches no other.
var thisBuild = sync.OnceValue(func() string {
	file, _ := os.Executable() // reading fails too
	program, err := os.ReadFile(file)
	if err != nil {
		return rand.Text()
	}
	return results.Checksum(program)
})

func checkURLFlag(flag, address string) error {
	if address == "" {
		return nil
	}
	if err := plan.CheckSiteURL(address); err != nil {
		return badinput.Errorf("--%s: %w", flag, err)
	}
	return nil
}

func (a app) renderCommand() *cobra.Command {
	var f siteFlags
	command := &cobra.Command{
		Use:     "render",
		Short:   "Build the site from the stored runs",
		Long:    "Build the site from the stored runs. A plan, where there is one, gives its title, SLO and prices.",
		Example: "  infercard render\n  infercard render --results ~/runs --out /var/www/board",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			options, err := a.siteOptions(command, f)
			if err != nil {
				return err
			}
			if err := render.Site(options); err != nil {
				return err
			}
			fmt.Fprintln(a.stdout, filepath.Join(f.out, "index.html"))
			return nil
		},
	}
	f.addFlags(command)
	command.Flags().StringVar(&f.out, "out", "public", "the `DIR` to write the site to")
	return command
}
