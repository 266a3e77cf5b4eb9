package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"infercard/collect/internal/gpu"
	"infercard/internal/badinput"
	"infercard/internal/engine"
	"infercard/internal/llm"
	"infercard/internal/results"
)

const (
	dcgmEnergy = "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION" // mJ
	dcgmPower  = "DCGM_FI_DEV_POWER_USAGE"              // W
	dcgmUtil   = "DCGM_FI_DEV_GPU_UTIL"                 // %
	dcgmMemory = "DCGM_FI_DEV_FB_USED"                  // MiB
	// modelMemoryMiB is more memory than an idle GPU has in use.
	modelMemoryMiB = 512
)

// newerFields are the names that dcgm-exporter has used since 4.9. scale turns each one's unit into the older one's.
var newerFields = []struct {
	name, older string
	scale       float64
}{
	{"DCGM_FI_DEV_GPU_ENERGY_JOULES_TOTAL", dcgmEnergy, 1000},
	{"DCGM_FI_DEV_BOARD_POWER_WATTS", dcgmPower, 1},
	{"DCGM_FI_DEV_GPU_UTIL_RATIO", dcgmUtil, 100},
	{"DCGM_FI_DEV_FB_USED_BYTES", dcgmMemory, 1.0 / (1 << 20)},
}

// readExporter returns the page in the older names and units, whichever it has.
func readExporter(ctx context.Context, client *llm.Client) (engine.Page, error) {
	page, err := ReadPage(ctx, client, engine.DefaultMetricsPath)
	if err != nil {
		return nil, err
	}
	for _, field := range newerFields {
		for _, series := range page[field.name] {
			series.Value *= field.scale
			page[field.older] = append(page[field.older], series)
		}
	}
	return page, nil
}

// An Exporter is a dcgm-exporter, and those of its GPUs that the server uses.
type Exporter struct {
	Name, Driver string
	UUIDs        []string
	// Partitioned means that one of them is split by MIG. Its meters cover more than the server's part.
	Partitioned bool
	client      *llm.Client
}

// FindExporter picks the GPUs with the given indices, or the only one, or else
// those that hold a model. count, if not 0, is how many there must be.
func FindExporter(ctx context.Context, client *llm.Client, indices []int, count int) (*Exporter, error) {
	page, err := readExporter(ctx, client)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s/metrics: %w", client.Base, err)
	}
	labelsByUUID := map[string]map[string]string{}
	for _, series := range slices.Concat(page[dcgmPower], page[dcgmEnergy], page[dcgmUtil]) {
		labelsByUUID[series.Labels["UUID"]] = series.Labels
	}
	listed := len(labelsByUUID)
	if listed == 0 {
		return nil, badinput.Errorf("the page has no GPU; is it a dcgm-exporter's?")
	}
	isUsed := func(uuid string) bool {
		if len(indices) > 0 {
			index, _ := strconv.Atoi(labelsByUUID[uuid]["gpu"])
			return slices.Contains(indices, index)
		}
		usesAll := listed == max(1, count)
		return usesAll || holdsAModel(page, uuid)
	}
	e := &Exporter{client: client}
	for _, uuid := range slices.Sorted(maps.Keys(labelsByUUID)) {
		if isUsed(uuid) {
			labels := labelsByUUID[uuid]
			e.UUIDs = append(e.UUIDs, uuid)
			e.Name = labels["modelName"]
			e.Driver = cmp.Or(labels["DCGM_FI_DRIVER_VERSION"], labels["DCGM_FI_SYSTEM_DRIVER_VERSION"])
			e.Partitioned = e.Partitioned || isPartitioned(page, uuid)
		}
	}
	want := max(len(indices), count)
	wrongCount := want > 0 && want != len(e.UUIDs)
	if len(e.UUIDs) == 0 || wrongCount {
		return nil, badinput.Errorf("cannot tell which of its %d GPUs the server uses; name them with devices", listed)
	}
	return e, nil
}

func holdsAModel(page engine.Page, uuid string) bool {
	return slices.ContainsFunc(page[dcgmMemory], func(s engine.Series) bool {
		return s.Labels["UUID"] == uuid && s.Value >= modelMemoryMiB
	})
}

func isPartitioned(page engine.Page, uuid string) bool {
	isOfAPart := func(s engine.Series) bool { return s.Labels["UUID"] == uuid && s.Labels["GPU_I_ID"] != "" }
	for _, metric := range page {
		if slices.ContainsFunc(metric, isOfAPart) {
			return true
		}
	}
	return false
}

// values returns a metric of each GPU, or nil if any lacks it. Of a GPU that is listed twice, the first counts.
func values(page engine.Page, name string, uuids []string) (found []float64) {
	for _, uuid := range uuids {
		i := slices.IndexFunc(page[name], func(s engine.Series) bool { return s.Labels["UUID"] == uuid })
		if i < 0 {
			return nil
		}
		found = append(found, page[name][i].Value)
	}
	return found
}

func (e *Exporter) read(page engine.Page) results.Telemetry {
	total := func(name string, scale float64) (sum *float64) {
		for _, value := range values(page, name, e.UUIDs) {
			if sum == nil {
				sum = new(0.0)
			}
			*sum += value * scale
		}
		return sum
	}
	row := results.Telemetry{
		EnergyJ:      total(dcgmEnergy, 1e-3),
		Watts:        total(dcgmPower, 1),
		GPUUtil:      total(dcgmUtil, 0.01/float64(len(e.UUIDs))),
		GPUMemoryMiB: total(dcgmMemory, 1),
	}
	isSlowdown := func(bits float64) bool { return int64(bits)&gpu.Slowdowns != 0 }
	for _, name := range []string{"DCGM_FI_DEV_CLOCK_THROTTLE_REASONS", "DCGM_FI_DEV_CLOCKS_EVENT_REASONS"} {
		if reasons := values(page, name, e.UUIDs); reasons != nil {
			row.Throttled = oneOrZero(slices.ContainsFunc(reasons, isSlowdown))
		}
	}
	return row
}

// Source reads the exporter through one level. It collects every 30 s by default
// and repeats itself in between, so a reading counts only when the energy counter
// has just moved: any other is of an earlier time, perhaps of another level.
func (e *Exporter) Source() Source {
	var last *float64
	return func(ctx context.Context) (results.Telemetry, bool) {
		page, err := readExporter(ctx, e.client)
		if err != nil {
			return results.Telemetry{}, false
		}
		row := e.read(page)
		hasCounter := row.EnergyJ != nil
		hasMoved := hasCounter && last != nil && *last != *row.EnergyJ
		fresh := hasMoved || !hasCounter
		last = row.EnergyJ
		return row, fresh && row != results.Telemetry{}
	}
}
