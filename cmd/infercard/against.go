package main

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/review"
	"infercard/internal/terminal"
)

// checkAgainst takes a change that lacks only its base.
func (a app) checkAgainst(ctx context.Context, f checkFlags, p *plan.Plan, change review.Change) error {
	b, err := f.findBase()
	if err != nil {
		return err
	}
	if !change.OnlyAdds && isSameFile(b.results, f.resultsDir(p)) {
		return badinput.Errorf("--against: %s holds the very runs that are checked; give the base branch's", f.against)
	}
	dirs, err := results.Dirs(b.results)
	if err != nil {
		return err
	}
	var unknown []string
	if b.plan == nil && p.Path != "" {
		unknown = append(unknown, "whether prices or the SLO change, as no plan of the base could be read")
	}
	change.Base = sideOf(cmp.Or(b.plan, p), dirs)
	r, err := review.Of(ctx, change, unknown...)
	if err != nil {
		return err
	}
	text := func(w io.Writer, r review.Review) error { return terminal.Review(w, r, a.secrets.Keys) }
	markdown := func(w io.Writer, r review.Review) error { return terminal.ReviewMarkdown(w, r, a.secrets.Keys) }
	if err := printInFormat(a, f.formatFlags, r, text, markdown); err != nil {
		return err
	}
	return cmp.Or(checkOutcome(r.Checks), r.Objection())
}

func sideOf(p *plan.Plan, dirs []string) review.Side {
	return review.Side{Dirs: dirs, Terms: termsOf(p), Credit: p.Credit()}
}

// A base is the results that a change is to join. Its plan is nil where none can be read.
type base struct {
	results string
	plan    *plan.Plan
}

// findBase takes a folder of runs, or the root of a checkout. A wrong folder must not pass for an empty base.
func (f checkFlags) findBase() (base, error) {
	dir := f.against
	entries, err := os.ReadDir(dir)
	if err != nil {
		return base{}, badinput.Errorf("--against: no folder %s; check the path", dir)
	}
	own, _ := results.Dirs(dir) // it has just been read
	asRoot := f.baseAt(dir)
	nested, _ := results.Dirs(asRoot.results) // most folders of runs have no such folder
	isRoot := len(nested) > 0 || exists(dir, plan.DefaultPath) || exists(dir, ".git")
	switch {
	case isSameFile(asRoot.results, dir):
		return asRoot, nil
	case len(own) > 0 && len(nested) > 0:
		return base{}, badinput.Errorf("--against: both %s and %s hold runs; move one set away", dir, asRoot.results)
	case len(own) == 0 && isRoot:
		return asRoot, nil
	case len(own) == 0 && slices.ContainsFunc(entries, belongsElsewhere):
		const remedy = "give the folder that holds the runs' folders, or the root of a checkout"
		return base{}, badinput.Errorf("--against: %s holds no runs; %s", dir, remedy)
	}
	// A checkout's plan lies a folder or two above its results.
	for _, up := range []string{"..", "../.."} {
		if above := f.baseAt(filepath.Join(dir, up)); isSameFile(above.results, dir) {
			return above, nil
		}
	}
	return base{results: dir}, nil
}

// baseAt finds the plan and the results of a checkout, where they are in this one.
func (f checkFlags) baseAt(root string) base {
	config := plan.DefaultPath
	if filepath.IsLocal(f.config) {
		config = f.config
	}
	p, err := plan.Read(filepath.Join(root, config), nil)
	b := base{results: filepath.Join(root, filepath.FromSlash(defaultResults))}
	switch {
	case filepath.IsLocal(f.results) && exists(root, f.results):
		b.results = filepath.Join(root, f.results)
	case p != nil && p.Results != "": // a plan with mistakes still says where its results are
		b.results = p.Results
	}
	if err == nil {
		b.plan = p
	}
	return b
}

// belongsElsewhere is true of what an empty folder of results does not hold.
func belongsElsewhere(entry fs.DirEntry) bool {
	isVisibleFolder := entry.IsDir() && !strings.HasPrefix(entry.Name(), ".")
	return isVisibleFolder || entry.Name() == results.RunFile
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}
