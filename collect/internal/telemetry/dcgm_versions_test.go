package telemetry

import (
	"fmt"
	"testing"
)

func TestNewerExporter(t *testing.T) {
	const page = `DCGM_FI_DEV_GPU_ENERGY_JOULES_TOTAL{%[1]s} 5000
DCGM_FI_DEV_BOARD_POWER_WATTS{%[1]s} 300
DCGM_FI_DEV_GPU_UTIL_RATIO{%[1]s} 0.75
DCGM_FI_DEV_FB_USED_BYTES{%[1]s} 2147483648
DCGM_FI_DEV_BOARD_POWER_WATTS{gpu="1",UUID="GPU-idle"} 50
DCGM_FI_DEV_FB_USED_BYTES{gpu="1",UUID="GPU-idle"} 4194304`
	const labels = `gpu="0",UUID="GPU-busy",DCGM_FI_SYSTEM_DRIVER_VERSION="590.1"`
	client := exporterOf(t, func() string { return fmt.Sprintf(page, labels) })
	e, err := FindGPUs(t.Context(), client, nil, 0)
	if err != nil || len(e.UUIDs) != 1 || e.Driver != "590.1" {
		t.Fatalf("got %+v, %v", e, err)
	}
	read, _ := readExporter(t.Context(), client[0].Client)
	row := e.exporters[0].read(read)
	rightMeters := near(row.EnergyJ, 5000) && near(row.Watts, 300) && near(row.GPUUtil, 0.75)
	if !rightMeters || !near(row.GPUMemoryMiB, 2048) {
		t.Errorf("got %+v", row)
	}
}
