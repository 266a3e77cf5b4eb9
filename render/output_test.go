package render_test

import (
	"context"
	"errors"
	"maps"
	"testing"

	"golang.org/x/sync/errgroup"

	"infercard/render"
)

func TestRendersIntoOneFolderTakeTurns(t *testing.T) {
	o := project(t)
	addRun(t, o, "one", 100, nil)
	var group errgroup.Group
	for range 4 {
		group.Go(func() error { return render.Site(o) })
	}
	must(t, group.Wait())
	together := files(t, o.Out)
	o.Out = t.TempDir()
	if !maps.Equal(together, build(t, o)) {
		t.Error("four renders at once left another site than one does")
	}
}

func TestACancelledBuildLeavesTheOldSite(t *testing.T) {
	o := project(t)
	before := build(t, o)
	addRun(t, o, "one", 100, nil)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	o.Context = ctx
	if err := render.Site(o); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if !maps.Equal(before, files(t, o.Out)) {
		t.Error("the site changed")
	}
}

func TestWhatAKilledBuildLeftIsNotInTheWay(t *testing.T) {
	o := project(t)
	save(t, o.Out+"/.infercard-staging/static", "a file where a folder goes")
	build(t, o)
}
