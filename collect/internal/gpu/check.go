package gpu

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/badinput"
)

var (
	word       = regexp.MustCompile(`\d+ ?gi?b\b|[a-z0-9]+`)
	memoryWord = regexp.MustCompile(`^(\d+) ?gi?b$`)
)

// Check reports, as bad input, when fewer than count of the visible GPUs fit the name.
func (m *Machine) Check(name string, count int) error {
	var visible Set
	if m != nil {
		visible = m.Visible
	}
	fitting := visible.where(func(d Device) bool { return d.fits(name) })
	if len(fitting) >= count {
		return nil
	}
	const problem = "the hardware is %d × %s, but this machine shows %s"
	const remedy = "choose another --hardware, or correct the plan or " + visibleVariable
	return badinput.Errorf(problem+"; "+remedy, count, name, visible.describe())
}

func (d Device) fits(name string) bool {
	has := word.FindAllString(strings.ToLower(d.Name), -1)
	for _, wanted := range word.FindAllString(strings.ToLower(name), -1) {
		if !slices.Contains(has, wanted) && !d.implies(wanted, has) {
			return false
		}
	}
	return true
}

// implies covers the words that are true of a GPU though the driver's name leaves them out.
func (d Device) implies(wanted string, has []string) bool {
	if size := memoryWord.FindStringSubmatch(wanted); size != nil {
		gib, _ := strconv.ParseFloat(size[1], 64)
		share := float64(d.MemoryMiB) / 1024 / gib
		return share > 0.92 && share < 1.03 // ECC takes a sixteenth of some cards' memory
	}
	if strings.HasPrefix(wanted, "sxm") { // the H100 SXM calls itself "H100 80GB HBM3"
		return !slices.Contains(has, "pcie") && !slices.Contains(has, "nvl")
	}
	return wanted == "nvidia"
}
