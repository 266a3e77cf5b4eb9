package main

import (
	"cmp"
	"fmt"
	"path/filepath"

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
	command.Flags().StringVar(&f.content, "content", "content", "the `DIR` of Markdown pages")
	command.Flags().StringVar(&f.theme, "theme", "theme", "the `DIR` of files that replace the built-in theme's")
	command.Flags().StringVar(&f.url, "url", "", "the site's public `URL`, in place of the plan's site.url")
	command.Flags().StringVar(&f.rawURL, "raw-url", "", "the `URL` under which run folders are hosted, in place of the plan's site.raw_url")
}

func (a app) siteOptions(command *cobra.Command, f siteFlags) (render.Options, error) {
	// A default folder may be absent. One that the user names, and that is not there, is a slip.
	for _, name := range []string{"content", "theme", "results"} {
		flag := command.Flags().Lookup(name)
		if err := needFolder(name, flag.Value.String()); err != nil && flag.Changed {
			return render.Options{}, err
		}
	}
	for name, address := range map[string]string{"--url": f.url, "--raw-url": f.rawURL} {
		if err := plan.CheckSiteURL(address); address != "" && err != nil {
			return render.Options{}, badinput.Errorf("%s: %w", name, err)
		}
	}
	p, err := f.optionalPlan()
	if err != nil {
		return render.Options{}, err
	}
	return render.Options{
		Content: f.content, Results: f.resultsDir(p), Theme: f.theme, Out: f.out, Title: p.Site.Title, License: p.Site.License,
		URL: cmp.Or(f.url, p.Site.URL), RawURL: cmp.Or(f.rawURL, p.Site.RawURL),
		Terms: termsOf(p), Hidden: func(run results.Run) bool { return p.TermsFor(run).Hidden }, Log: a.stderr,
	}, nil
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
			if err == nil {
				err = render.Site(options)
			}
			if err == nil {
				fmt.Fprintln(a.stdout, filepath.Join(f.out, "index.html"))
			}
			return err
		},
	}
	f.addFlags(command)
	command.Flags().StringVar(&f.out, "out", "public", "the `DIR` to write the site to")
	return command
}
