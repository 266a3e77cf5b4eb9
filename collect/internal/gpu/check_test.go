package gpu

import (
	"strings"
	"testing"

	"infercard/internal/badinput"
)

func TestCheck(t *testing.T) {
	h100 := Device{Name: "NVIDIA H100 80GB HBM3", MemoryMiB: 81559}
	l40s := Device{Name: "NVIDIA L40S", MemoryMiB: 46068}
	pcie := Device{Name: "NVIDIA H100 PCIe", MemoryMiB: 81559}
	a100 := Device{Name: "NVIDIA A100-SXM4-40GB", MemoryMiB: 40960}
	for _, c := range []struct {
		name    string
		count   int
		visible Set
		fits    bool
	}{
		{"H100 80GB", 1, Set{h100, h100}, true},
		{"h100 80 GB", 1, Set{pcie}, true},
		{"H100 SXM", 1, Set{h100}, true},
		{"L40S 48GB", 1, Set{h100, l40s}, true},
		{"A100-40GB", 1, Set{a100}, true},
		{"H100 SXM", 1, Set{pcie}, false},
		{"H100", 2, Set{h100, l40s}, false},
		{"A100-80GB", 1, Set{a100}, false},
		{"A10", 1, Set{a100}, false},
		{"L40", 1, Set{l40s}, false},
	} {
		m := &Machine{Visible: c.visible}
		err := m.Check(c.name, c.count)
		asExpected := err == nil
		if !c.fits {
			asExpected = badinput.Is(err) && strings.Contains(err.Error(), c.visible[0].Name)
		}
		if !asExpected {
			t.Errorf("%d × %s on %v: %v", c.count, c.name, c.visible, err)
		}
	}
}

func TestNilMachineHasNoGPUs(t *testing.T) {
	var m *Machine
	defer m.Close()
	if _, err := m.Pick([]int{0}); !badinput.Is(err) || !badinput.Is(m.Check("H100", 1)) {
		t.Error("a GPU was found")
	}
	if m.UsedByListener(80) != nil || m.UsedByLaunched(1, m.Snapshot()).Read() != (Reading{}) {
		t.Error("a GPU was read")
	}
}
