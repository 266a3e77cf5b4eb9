package telemetry

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"infercard/internal/badinput"
	"infercard/internal/engine"
	"infercard/internal/sim/simtest"
	"infercard/internal/testenv"
)

func exporterOf(t *testing.T, page func() string) []Address {
	serve := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page()) }
	return []Address{{Client: simtest.Serve(t, http.HandlerFunc(serve)).Client()}}
}

// threeGPUs has an idle GPU, one at its power cap, and one that is too hot.
func threeGPUs(millijoules int64) string {
	var page strings.Builder
	for name, values := range map[string][]int64{
		dcgmEnergy:                         {1, millijoules, millijoules},
		dcgmPower:                          {50, 300, 400},
		dcgmUtil:                           {0, 100, 50},
		dcgmMemory:                         {4, 1000, 2000},
		"DCGM_FI_DEV_CLOCKS_EVENT_REASONS": {0x1, 0x4, 0x40},
	} {
		for i, value := range values {
			fmt.Fprintf(&page, "%s{gpu=\"%d\",UUID=\"GPU-%[2]d\",modelName=\"H100\"} %d\n", name, i, value)
		}
	}
	return page.String()
}

func near(got *float64, want float64) bool { return got != nil && math.Abs(*got-want) < 1e-6 }

func TestCapturedExporter(t *testing.T) {
	text, err := os.ReadFile(testenv.Shared(t, "data/captures/dcgm-exporter-t4.prom"))
	if err != nil {
		t.Fatal(err)
	}
	e, err := FindGPUs(t.Context(), exporterOf(t, func() string { return string(text) }), nil, 0)
	if err != nil || e.Name != "Tesla T4" || e.Driver != "460.106.00" || len(e.UUIDs) != 1 {
		t.Fatalf("got %+v, %v", e, err)
	}
	page, _ := engine.ParsePage(text)
	row := e.exporters[0].read(page)
	rightMeters := near(row.EnergyJ, 128996.013) && near(row.Watts, 8.969) && near(row.GPUUtil, 0)
	if !rightMeters || row.GPUMemoryMiB != nil || row.Throttled != nil {
		t.Errorf("got %+v", row)
	}
}

func TestPickingAnExportersGPUs(t *testing.T) {
	client := exporterOf(t, func() string { return threeGPUs(0) })
	for _, c := range []struct {
		indices []int
		count   int
		want    string // empty if it cannot be told
	}{
		{nil, 0, "GPU-1 GPU-2"},
		{nil, 2, "GPU-1 GPU-2"},
		{nil, 3, "GPU-0 GPU-1 GPU-2"},
		{[]int{2}, 0, "GPU-2"},
		{nil, 1, ""},
		{[]int{2, 7}, 0, ""},
	} {
		e, err := FindGPUs(t.Context(), client, c.indices, c.count)
		asExpected := badinput.Is(err)
		if c.want != "" {
			asExpected = err == nil && strings.Join(e.UUIDs, " ") == c.want
		}
		if !asExpected {
			t.Errorf("%+v: got %+v, %v", c, e, err)
		}
	}
	other := exporterOf(t, func() string { return "up 1" })
	if _, err := FindGPUs(t.Context(), other, nil, 0); !badinput.Is(err) {
		t.Errorf("another program's page: got %v", err)
	}
}

func TestOnlyFreshReadingsCount(t *testing.T) {
	var energy atomic.Int64
	client := exporterOf(t, func() string { return threeGPUs(energy.Load()) })
	e, err := FindGPUs(t.Context(), client, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	source := e.Sources()[0]
	for i, step := range []struct {
		millijoules int64
		fresh       bool
	}{{1000, false}, {1000, false}, {5000, true}, {5000, false}, {6000, true}} {
		energy.Store(step.millijoules)
		rows := source(t.Context())
		if fresh := len(rows) == 1; fresh != step.fresh {
			t.Fatalf("reading %d: got %+v", i, rows)
		}
		if !step.fresh {
			continue
		}
		row := rows[0]
		if !near(row.EnergyJ, float64(step.millijoules)/500) {
			t.Errorf("reading %d: got %+v", i, row)
		}
		rightMeters := near(row.Watts, 700) && near(row.GPUUtil, 0.75) && near(row.GPUMemoryMiB, 3000)
		if !rightMeters || *row.Throttled != 1 {
			t.Errorf("reading %d: got %+v", i, row)
		}
	}
	e, err = FindGPUs(t.Context(), client, []int{1}, 0)
	if err != nil {
		t.Fatal(err)
	}
	source = e.Sources()[0]
	source(t.Context())
	energy.Add(1000)
	if *source(t.Context())[0].Throttled != 0 {
		t.Error("the ordinary power cap counts as throttling")
	}
}
