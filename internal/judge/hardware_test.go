package judge

import (
	"testing"

	"infercard/internal/results"
)

func TestAGPUHasOneName(t *testing.T) {
	spellings := map[string][]string{
		"H100":           {"h100", "H100-80GB", "NVIDIA H100", "2xH100", "h100-x2", "h100x2", "H100 80 GiB"},
		"H100 SXM":       {"H100-SXM", "h100_sxm5_80gb", "NVIDIA H100 80GB HBM3"},
		"H100 PCIe":      {"H100-PCIE-80GB", "NVIDIA H100 PCIe", "h100 pci-e"},
		"H100 NVL":       {"H100-NVL-94GB", "H100 NVL 94GB HBM3"},
		"H100 96GB":      {"H100 96GB HBM3"},
		"H200":           {"H200-SXM", "NVIDIA H200 141GB HBM3e"},
		"H200 NVL":       {"h200-nvl-141gb"},
		"A100":           {"a100"},
		"A100 80GB":      {"A100-80G"},
		"A100 SXM 40GB":  {"NVIDIA A100-SXM4-40GB"},
		"A100 PCIe 80GB": {"NVIDIA A100 80GB PCIe", "A100-PCIE-80GB"},
		"A10G":           {"NVIDIA A10G 24GB"},
		"V100 SXM 32GB":  {"Tesla V100-SXM2-32GB"},
		"MI300X":         {"AMD Instinct MI300X OAM"},
		"RTX 4090":       {"rtx4090", "NVIDIA GeForce RTX 4090"},
		"RTX 4090 48GB":  {"rtx-4090-48gb"},
		"RTX PRO 6000":   {"rtx-pro-6000", "RTXPro6000"},
		"epyc-1-thread":  nil,
		"h100-at-acme":   nil,
		"g5.xlarge":      nil,
	}
	for want, others := range spellings {
		for _, written := range append(others, want) {
			var run results.Run
			run.Hardware, run.GPUCount = written, new(2)
			if got := (Judged{Run: run}).HardwareKind(); got != want {
				t.Errorf("%q is named %q, want %q", written, got, want)
			}
		}
	}
	told := results.Run{GPU: "h100", GPUName: "NVIDIA H100 PCIe"}
	if got := (Judged{Run: told}).HardwareKind(); got != "H100 PCIe" {
		t.Errorf("the driver's name gave %q", got)
	}
}
