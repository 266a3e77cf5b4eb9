package render_test

import (
	"strings"
	"testing"

	"infercard/internal/results"
)

const usualSampling = `{"max_tokens":4096,"seed":1234,"temperature":0,"top_p":1}`

func TestScoresOfOtherSamplingAreKeptApart(t *testing.T) {
	o := project(t)
	for id, sampling := range map[string]string{
		"usual":   usualSampling,
		"renamed": `{"max_completion_tokens":4096,"temperature":0}`,
		"short":   `{"max_tokens":2,"seed":1234,"temperature":0,"top_p":1}`,
	} {
		addRun(t, o, id, 100*float64(len(id)), func(s *results.Stored) { s.Scores[0].Sampling = sampling })
	}
	site := build(t, o)
	first, second, _ := strings.Cut(site["accuracy.html"], "asked differently: max_tokens 2")
	holds(t, rowOf(first, "renamed"), "|1|")
	holds(t, rowOf(first, "usual"), "|2|")
	holds(t, rowOf(second, "short"), "|1|")
	holds(t, rowOf(site["boards/index.html"], "short"), "|50.0|asked differently: max_tokens 2|")
	if row := rowOf(site["boards/index.html"], "renamed"); strings.Contains(row, "differently") {
		t.Errorf("a renamed field is marked: %s", row)
	}
}

func TestATrialNeverLeadsTheSite(t *testing.T) {
	for name, change := range map[string]func(*results.Stored){
		"a short window and other shots": func(s *results.Stored) {
			for i := range s.Levels {
				s.Levels[i].DurationS = new(5.0)
			}
			s.Scores[0].Shots = 3
		},
		"fewer users and questions": func(s *results.Stored) {
			s.Levels = s.Levels[:1]
			s.Scores[0].N = new(2)
		},
		"more users, with no limit found, and other sampling": func(s *results.Stored) {
			s.Levels = append(s.Levels, s.Levels[2], s.Levels[2])
			s.Levels[3].Users = new(16)
			s.Levels[4].Users = new(32)
			s.Scores[0].Sampling = `{"temperature":1}`
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := project(t)
			addRun(t, o, "full", 777, func(s *results.Stored) {
				s.Levels[2].Users = new(5)
				s.Scores[0].Sampling = usualSampling
				s.Scores[0].NTotal = new(20)
			})
			addRun(t, o, "trial", 111, func(s *results.Stored) {
				s.Run.Model = "full"
				s.Run.StartedAt = "2027"
				s.Scores[0].Sampling = usualSampling
				s.Scores[0].NTotal = new(20)
				if strings.Contains(name, "window") {
					s.Levels[2].Users = new(5)
				}
				change(s)
			})
			site := build(t, o)
			holds(t, rowOf(site["boards/index.html"], "full"), "|777|", "|77.7|")
			firstTable, _, _ := strings.Cut(site["accuracy.html"], "</table>")
			holds(t, rowOf(firstTable, "full"), "|77.7|")
		})
	}
}

func TestTwoOfTwoClaimsNoCertainty(t *testing.T) {
	o := project(t)
	addRun(t, o, "lucky", 1000, func(s *results.Stored) {
		s.Scores[0].N = new(2)
		s.Scores[0].Stderr = new(0.0)
	})
	site := build(t, o)
	holds(t, rowOf(site["accuracy.html"], "lucky"), "|100.0|33.3|")
	holds(t, site["runs/lucky/index.html"], "100.0% ± 33.3")
}
