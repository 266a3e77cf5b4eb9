package render_test

import (
	"slices"
	"strings"
	"testing"

	"infercard/internal/results"
	"infercard/render"
)

// addCredited stores a run of the model "m", on a day of 2026 or undated.
func addCredited(
	t *testing.T, o render.Options, id, credit, day string, tokS float64, changes ...func(*results.Stored),
) {
	t.Helper()
	addRun(t, o, id, tokS, func(s *results.Stored) {
		s.Run.Model, s.Run.Credit, s.Run.StartedAt = "m", credit, ""
		if day != "" {
			s.Run.StartedAt = "2026-" + day + "T00:00:00.000Z"
		}
		s.Scores[0].N, s.Scores[0].NTotal, s.Scores[0].Stderr = new(1000), new(1000), new(0.015)
		for _, change := range changes {
			change(s)
		}
	})
}

// holderOf is the run that the page's first row links first.
func holderOf(page string) string {
	_, body, _ := strings.Cut(page, "<tbody>")
	_, link, _ := strings.Cut(body, "runs/")
	id, _, _ := strings.Cut(link, "/")
	return id
}

func TestContributionsStandBesideTheOwnersRow(t *testing.T) {
	o := project(t)
	addCredited(t, o, "own", "", "02-01", 600)
	addCredited(t, o, "near", "=Ann <b>", "01-01", 606)
	addCredited(t, o, "half", "Bo", "03-01", 300)
	addCredited(t, o, "trial", "Cy", "04-01", 600, func(s *results.Stored) {
		s.Levels = s.Levels[:1]
		s.Scores[0].Stderr = nil
	})
	site := build(t, o)

	for _, page := range []string{"boards/index.html", "accuracy.html", "models/m.html"} {
		if holder := holderOf(site[page]); holder != "own" {
			t.Errorf("%s: the row is %s's", page, holder)
		}
		holds(t, rowOf(site[page], "own"), "2026-02-01 · the site's own run", "2026-01-01 · by =Ann <b>",
			"disagrees (1), agrees (1), not known (1)")
		holds(t, site[page], "runs/half/index.html#", "&lt;b&gt;")
	}
	holds(t, rowOf(site["boards/index.html"], "own"), "|disagrees: 300 against 600 tok/s at 4 users|",
		"|agrees: 606 against 600", "|not known: 600 against 600 tok/s at 1 user, which is not the row's load")
	holds(t, rowOf(site["accuracy.html"], "own"), "|disagrees: 30.0% against 60.0%|", "|agrees: 60.6% against 60.0%|")
	holds(t, site["front/m.js"], "runs/own/", "a replication disagrees")
	holds(t, site["runs/half/index.html"], "Contributed by Bo", "the site&#39;s own run")
	for name, text := range site {
		switch {
		case name == "front/m.js" && strings.Contains(text, "runs/trial/"):
			t.Error("the front page goes by a contributor's run")
		case strings.HasPrefix(name, "boards/") && strings.HasSuffix(name, ".csv"):
			holds(t, text, "Credit,Run date,Replications", ",,2026-02-01,", "disagrees: 300 against 600")
		case strings.HasPrefix(name, "history/") && strings.Contains(text, `"value":[1,`):
			t.Error("the history draws others' runs as a change over time")
		}
	}
}

func TestNoContributorDisplacesAnother(t *testing.T) {
	importedOn := func(day string) func(*results.Stored) {
		return func(s *results.Stored) {
			s.Run.Source, s.Run.ImportedAt = results.Imported, "2026-"+day+"T00:00:00.000Z"
		}
	}
	for name, add := range map[string]func(render.Options){
		"a newer run": func(o render.Options) {
			addCredited(t, o, "holder", "Zed", "01-01", 100)
			addCredited(t, o, "later", "Ann", "02-01", 900)
		},
		"the first measures again": func(o render.Options) {
			addCredited(t, o, "old", "Zed", "01-01", 100)
			addCredited(t, o, "later", "Ann", "02-01", 900)
			addCredited(t, o, "holder", "Zed", "03-01", 100)
		},
		"undated and backdated imports": func(o render.Options) {
			addCredited(t, o, "holder", "Zed", "", 100, importedOn("05-01"))
			addCredited(t, o, "undated", "Ann", "", 900, importedOn("06-01"))
			addCredited(t, o, "backdated", "Bo", "01-01", 900, importedOn("07-01"))
		},
		"an undated import of an earlier release": func(o render.Options) {
			addCredited(t, o, "holder", "Zed", "", 100)
			addCredited(t, o, "later", "Ann", "02-01", 900)
		},
		"the owner's unfinished run": func(o render.Options) {
			addCredited(t, o, "holder", "", "01-01", 100, func(s *results.Stored) { s.Run.Status = results.Unfinished })
			addCredited(t, o, "later", "Ann", "02-01", 900)
		},
		"the owner's retracted run": func(o render.Options) {
			addCredited(t, o, "gone", "", "03-01", 100, func(s *results.Stored) { s.Run.Retracted = "wrong" })
			addCredited(t, o, "holder", "Ann", "02-01", 900)
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := project(t)
			add(o)
			site := build(t, o)
			for _, page := range []string{"boards/index.html", "accuracy.html"} {
				if holder := holderOf(site[page]); holder != "holder" {
					t.Errorf("%s: the row is %s's", page, holder)
				}
			}
			holds(t, site["front/m.js"], "runs/holder/")
		})
	}
}

func TestContributorsSetNoTermOfTheOwnersBoard(t *testing.T) {
	o := project(t)
	addCredited(t, o, "own", "", "01-01", 600)
	before := build(t, o)
	for _, id := range []string{"a", "b", "c"} {
		addCredited(t, o, id, "Ann", "02-01", 100, func(s *results.Stored) {
			s.Run.Model, s.Run.SLO, s.Run.PricePerHour = id, "ttft_mean=400ms", new(2.0)
			s.Scores[0].Sampling = `{"temperature":1}`
			for i := range s.Levels {
				s.Levels[i].Profile = "theirs"
				s.Levels[i].TTFT = results.Latency{Mean: s.Levels[i].TTFT.P99}
				if id == "a" {
					s.Levels[i].TTFT.P99 = s.Levels[i].TTFT.Mean
				}
			}
		})
	}
	after := build(t, o)
	for name, text := range before {
		if !strings.HasPrefix(name, "boards/") || !strings.HasSuffix(name, ".csv") {
			continue
		}
		was, is := records(t, text), records(t, after[name])
		if len(is) != 5 || !slices.Equal(was[1], is[1]) {
			t.Errorf("%s had the row\n%v\nand has\n%v", name, was[1], is)
		}
	}
	holds(t, rowOf(after["boards/index.html"], "a"), "|2|", "|contributed|", "by Ann")
}

func TestARowCitesItsOwnersScoreBeforeAContributors(t *testing.T) {
	o := project(t)
	on := func(hardware string, isScored bool) func(*results.Stored) {
		return func(s *results.Stored) {
			s.Run.Hardware, s.Run.Precision = hardware, "fp8"
			if !isScored {
				s.Scores = nil
			}
		}
	}
	addCredited(t, o, "unscored", "", "01-01", 100, on("small", false))
	addCredited(t, o, "theirs", "Ann", "03-01", 900, on("small", true))
	holds(t, rowOf(build(t, o)["boards/index.html"], "unscored"), "|90.0|by a contributor|")

	addCredited(t, o, "scored", "", "01-02", 600, on("large", true))
	holds(t, rowOf(build(t, o)["boards/index.html"], "unscored"), "|60.0|from large|")
}

func TestAContributorTakesNoColumnBadgeOrAddressOfTheOwners(t *testing.T) {
	o := project(t)
	onLong := func(s *results.Stored) {
		for i := range s.Levels {
			s.Levels[i].Profile, s.Levels[i].Input = "long", "4096"
		}
	}
	addCredited(t, o, "own", "", "02-01", 600)
	addCredited(t, o, "own-long", "", "02-02", 600, onLong)
	badge := badgeText(t, o, results.Setup{Model: "m"})
	for _, hardware := range []string{"a", "b"} {
		addCredited(t, o, hardware, "Ann", "", 100, onLong, func(s *results.Stored) {
			s.Run.Hardware = hardware
			s.Scores[0].Task = "hers"
		})
	}
	addCredited(t, o, "alike", "Ann", "", 100, onLong, func(s *results.Stored) { s.Run.Model, s.Scores = "M", nil })
	site := build(t, o)
	holds(t, rowOf(site["boards/index.html"], "own-long"), "|60.0|")
	lacksAll(t, site["data/leaderboard.csv"], "hers")
	holds(t, site["models/m.html"], "runs/own/")
	if got := badgeText(t, o, results.Setup{Model: "m"}); got != badge {
		t.Errorf("the badge went from %s to %s", badge, got)
	}
}
