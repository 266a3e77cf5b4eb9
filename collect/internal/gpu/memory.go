package gpu

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// common lists GPUs that models are often served on, as the driver describes them.
var common = Set{
	{Name: "Tesla T4", MemoryMiB: 15360},
	{Name: "NVIDIA L4", MemoryMiB: 23034},
	{Name: "NVIDIA A10", MemoryMiB: 23028},
	{Name: "NVIDIA A10G", MemoryMiB: 23028},
	{Name: "NVIDIA GeForce RTX 3090", MemoryMiB: 24576},
	{Name: "NVIDIA GeForce RTX 4090", MemoryMiB: 24564},
	{Name: "NVIDIA GeForce RTX 5090", MemoryMiB: 32607},
	{Name: "NVIDIA A40", MemoryMiB: 46068},
	{Name: "NVIDIA L40", MemoryMiB: 46068},
	{Name: "NVIDIA L40S", MemoryMiB: 46068},
	{Name: "NVIDIA A100-SXM4-40GB", MemoryMiB: 40960},
	{Name: "NVIDIA A100-PCIE-40GB", MemoryMiB: 40960},
	{Name: "NVIDIA A100-SXM4-80GB", MemoryMiB: 81920},
	{Name: "NVIDIA A100 80GB PCIe", MemoryMiB: 81920},
	{Name: "NVIDIA H100 80GB HBM3", MemoryMiB: 81559},
	{Name: "NVIDIA H100 PCIe", MemoryMiB: 81559},
	{Name: "NVIDIA H100 NVL", MemoryMiB: 95830},
	{Name: "NVIDIA H200", MemoryMiB: 143771},
	{Name: "NVIDIA B200", MemoryMiB: 183359},
}

var (
	countInName = regexp.MustCompile(`\b\d+x|\bx\d+\b`)
	sizeInName  = regexp.MustCompile(`(\d+) ?gi?b\b`)
)

// MemoryGiB gives the least and the most that one GPU of a plan's hardware may have, or zeros.
// model is the plan's gpu, and label the hardware's own name, such as l40s-x2. here are the GPUs that it would get.
func MemoryGiB(model, label string, here Set) (least, most float64) {
	name := strings.ToLower(cmp.Or(model, countInName.ReplaceAllString(label, "")))
	isNamed := func(d Device) bool { return word.MatchString(name) && d.fits(name) }
	candidates := here.where(isNamed)
	if len(candidates) == 0 {
		candidates = common.where(isNamed)
	}
	if len(candidates) == 0 && model == "" {
		candidates = here
	}
	for _, device := range candidates {
		size := float64(device.MemoryMiB) / 1024
		least = min(cmp.Or(least, size), size)
		most = max(most, size)
	}
	if size := sizeInName.FindStringSubmatch(strings.ToLower(model)); size != nil && most == 0 {
		most, _ = strconv.ParseFloat(size[1], 64)
		least = most * 15 / 16 // ECC takes a sixteenth of some cards' memory
	}
	return least, most
}
