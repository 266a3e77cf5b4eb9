package render

import (
	"cmp"
	"slices"

	"infercard/internal/results"
)

// A GPU's spellings share one name, one page and one price. Each spelling keeps its address, and its key in a link.

// hardwareName leaves out the number of GPUs.
func hardwareName(run results.Run) string {
	return cmp.Or(headingOf(run).HardwareKind(), "Unknown hardware")
}

func hardwareSpelling(run results.Run) string {
	run.GPUCount = nil
	return cmp.Or(headingOf(run).WrittenHardware(), "Unknown hardware")
}

// A spelling has the name of its oldest run's hardware.
type spelling struct{ written, name, path string }

// placeHardware gives a name the path of its oldest spelling, and a new one where only a driver told it apart.
func (x *index) placeHardware(taken takenPaths) {
	runs := x.byClaim()
	for _, run := range runs {
		written := hardwareSpelling(run)
		if !slices.ContainsFunc(x.spellings, func(s spelling) bool { return s.written == written }) {
			s := spelling{written: written, name: hardwareName(run), path: taken.claim("hardware/", written)}
			x.spellings = append(x.spellings, s)
			x.hardwarePages[s.name] = cmp.Or(x.hardwarePages[s.name], s.path)
		}
	}
	for _, run := range runs {
		if name := hardwareName(run); x.hardwarePages[name] == "" {
			x.hardwarePages[name] = taken.claim("hardware/", name)
		}
	}
}

// otherPaths lists the further addresses of the page at a path.
func (x *index) otherPaths(path string) (paths []string) {
	for _, s := range x.spellings {
		if x.hardwarePages[s.name] == path && s.path != path {
			paths = append(paths, s.path)
		}
	}
	return paths
}

// hardwareSpellings pairs each spelling that a link may hold, and that is no name itself, with its name.
func (s *site) hardwareSpellings() [][2]string {
	pairs := [][2]string{}
	for _, stored := range s.index.runs {
		for _, written := range []string{hardwareSpelling(stored.Run), headingOf(stored.Run).WrittenHardware()} {
			pair := [2]string{written, hardwareName(stored.Run)}
			if s.index.hardwarePages[written] == "" && !slices.Contains(pairs, pair) {
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs
}
