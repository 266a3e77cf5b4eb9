package results

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A GPU has one name, however it was spelt: its model, its form and its memory, as in "A100 SXM 80GB".
// Case, separators, the maker and the kind of memory say nothing. Nor does a form or size that the model's bare name
// implies. What was not stated is never guessed, so "H100" is neither "H100 SXM" nor "H100 PCIe".
type gpuName struct{ model, form, size string }

// bareNames holds what a maker's name for a GPU implies.
var bareNames = map[string]struct{ form, sizes string }{
	"T4":           {"PCIe", "16GB"},
	"L4":           {"PCIe", "24GB"},
	"A10":          {"PCIe", "24GB"},
	"A10G":         {"PCIe", "24GB"},
	"A40":          {"PCIe", "48GB"},
	"L40":          {"PCIe", "48GB"},
	"L40S":         {"PCIe", "48GB"},
	"H100":         {"", "80GB"},
	"H100 NVL":     {"", "94GB"},
	"H200":         {"SXM", "141GB"},
	"B200":         {"SXM", "180GB 192GB"},
	"MI300X":       {"OAM", "192GB"},
	"RTX 3090":     {"PCIe", "24GB"},
	"RTX 4090":     {"PCIe", "24GB"},
	"RTX 5090":     {"PCIe", "32GB"},
	"RTX PRO 6000": {"PCIe", "96GB"},
}

var (
	idleWords   = regexp.MustCompile(`\b(NVIDIA|TESLA|GEFORCE|AMD|INSTINCT|GPU|HBM\d?E?|GDDR\dX?)\b`)
	formInName  = regexp.MustCompile(`\b(SXM|PCI ?E|NVL|OAM)\d?\b`)
	sizeInName  = regexp.MustCompile(`\b(\d+) ?G(I?B)?\b`)
	seriesWords = regexp.MustCompile(`(RTX|GTX|PRO)`)
	modelName   = regexp.MustCompile(`^(([ABHLPTV]|G[BH]|MI)\d+[A-Z]?|[RG]TX .+)$`)
	separators  = strings.NewReplacer("-", " ", "_", " ")
)

// parseGPU reports false for a name that is not plainly a GPU's, such as a CPU's or a machine's.
func parseGPU(written string) (name gpuName, isGPU bool) {
	text := separators.Replace(strings.ToUpper(written))
	take := func(pattern *regexp.Regexp) string {
		found := pattern.FindStringSubmatch(text)
		if found == nil {
			return ""
		}
		text = strings.Replace(text, found[0], " ", 1)
		return found[1]
	}
	name.form = take(formInName)
	if strings.HasPrefix(name.form, "PCI") {
		name.form = "PCIe"
	}
	if size := take(sizeInName); size != "" {
		name.size = size + "GB"
	}
	hasHBM3 := strings.Contains(text, "HBM3")
	text = seriesWords.ReplaceAllString(idleWords.ReplaceAllString(text, ""), "$1 ")
	name.model = strings.Join(strings.Fields(text), " ")
	if name.model == "H100" && name.size == "80GB" && hasHBM3 { // the driver's name for it; the PCIe card has HBM2e
		name.form = cmp.Or(name.form, "SXM")
	}
	return name, modelName.MatchString(name.model)
}

func (n gpuName) String() string {
	implied, hasOwnEntry := bareNames[n.model+" "+n.form]
	if !hasOwnEntry {
		implied = bareNames[n.model]
	}
	if n.form == implied.form {
		n.form = ""
	}
	if slices.Contains(strings.Fields(implied.sizes), n.size) {
		n.size = ""
	}
	return strings.Join(strings.Fields(n.model+" "+n.form+" "+n.size), " ")
}

// NameOfGPU reports false for any other hardware. The driver's name, if any, fills in what the written one leaves open.
func NameOfGPU(written, driversName string) (_ string, isGPU bool) {
	name, isGPU := parseGPU(written)
	if driver, _ := parseGPU(driversName); driver.model == name.model {
		name.form = cmp.Or(driver.form, name.form)
		name.size = cmp.Or(driver.size, name.size)
	}
	return name.String(), isGPU
}
