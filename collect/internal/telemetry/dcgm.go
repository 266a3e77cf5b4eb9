package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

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
	page, err := readPage(ctx, client, engine.DefaultMetricsPath)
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

// GPUs are those that the server uses, as one or more dcgm-exporters show them.
type GPUs struct {
	Name, Driver string
	UUIDs        []string
	// Partitioned means that one of them is split by MIG. Its meters cover more than the server's part.
	Partitioned bool
	exporters   []exporter
}

// An exporter is a dcgm-exporter, and the GPUs that are read there.
type exporter struct {
	client *llm.Client
	uuids  []string
}

// A listedGPU is a GPU on an exporter's page.
type listedGPU struct {
	uuid   string
	labels map[string]string
	page   engine.Page
	client *llm.Client
}

// listGPUs has each GPU once, though its exporter be named twice.
func listGPUs(ctx context.Context, addresses []Address) (listed []listedGPU, err error) {
	for _, address := range addresses {
		page, err := readExporter(ctx, address.Client)
		if err != nil {
			return nil, fmt.Errorf("cannot read %v: %w", address, err)
		}
		labelsByUUID := map[string]map[string]string{}
		for _, series := range slices.Concat(page[dcgmPower], page[dcgmEnergy], page[dcgmUtil]) {
			labelsByUUID[series.Labels["UUID"]] = series.Labels
		}
		if len(labelsByUUID) == 0 {
			return nil, badinput.Errorf("%v has no GPU; is it a dcgm-exporter's?", address)
		}
		for _, uuid := range slices.Sorted(maps.Keys(labelsByUUID)) {
			if !slices.ContainsFunc(listed, func(g listedGPU) bool { return g.uuid == uuid }) {
				listed = append(listed, listedGPU{uuid, labelsByUUID[uuid], page, address.Client})
			}
		}
	}
	return listed, nil
}

// FindGPUs picks those with the given indices at each exporter, or the only one, or else
// those that hold a model. count, if not 0, is how many there must be in all.
func FindGPUs(ctx context.Context, addresses []Address, indices []int, count int) (GPUs, error) {
	listed, err := listGPUs(ctx, addresses)
	if err != nil {
		return GPUs{}, err
	}
	isUsed := func(g listedGPU) bool {
		if len(indices) > 0 {
			index, _ := strconv.Atoi(g.labels["gpu"])
			return slices.Contains(indices, index)
		}
		usesAll := len(listed) == max(1, count)
		return usesAll || holdsAModel(g.page, g.uuid)
	}
	var found GPUs
	for _, g := range listed {
		if isUsed(g) {
			found.add(g)
		}
	}
	used := len(found.UUIDs)
	lacksAnIndex := used < len(indices)*len(found.exporters)
	if used == 0 || lacksAnIndex || count > 0 && count != used {
		const remedy = "name them with devices, and count those of all replicas in gpus"
		return GPUs{}, badinput.Errorf("cannot tell which of its %d GPUs the server uses; %s", len(listed), remedy)
	}
	return found, nil
}

// add takes the GPUs of one exporter after those of another.
func (found *GPUs) add(g listedGPU) {
	if len(found.exporters) == 0 || found.exporters[len(found.exporters)-1].client != g.client {
		found.exporters = append(found.exporters, exporter{client: g.client})
	}
	last := &found.exporters[len(found.exporters)-1]
	last.uuids = append(last.uuids, g.uuid)
	found.UUIDs = append(found.UUIDs, g.uuid)
	switch name := g.labels["modelName"]; {
	case found.Name == "":
		found.Name = name
	case !strings.Contains(found.Name, name):
		found.Name += " + " + name
	}
	found.Driver = cmp.Or(g.labels["DCGM_FI_DRIVER_VERSION"], g.labels["DCGM_FI_SYSTEM_DRIVER_VERSION"])
	found.Partitioned = found.Partitioned || isPartitioned(g.page, g.uuid)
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

func (e exporter) read(page engine.Page) results.Telemetry {
	total := func(name string, scale float64) (sum *float64) {
		for _, value := range values(page, name, e.uuids) {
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
		GPUUtil:      total(dcgmUtil, 0.01/float64(len(e.uuids))),
		GPUMemoryMiB: total(dcgmMemory, 1),
	}
	isSlowdown := func(bits float64) bool { return int64(bits)&gpu.Slowdowns != 0 }
	for _, name := range []string{"DCGM_FI_DEV_CLOCK_THROTTLE_REASONS", "DCGM_FI_DEV_CLOCKS_EVENT_REASONS"} {
		if reasons := values(page, name, e.uuids); reasons != nil {
			row.Throttled = oneOrZero(slices.ContainsFunc(reasons, isSlowdown))
		}
	}
	return row
}

// Sources has one for each exporter, since each collects at its own times. Several number their rows,
// and leave one even for a missing sample, so that no exporter can drop out of the sum unseen.
func (found GPUs) Sources() (sources []Source) {
	for i, e := range found.exporters {
		readFresh := e.freshReader()
		sources = append(sources, func(ctx context.Context) []results.Telemetry {
			row := readFresh(ctx)
			if len(found.exporters) > 1 {
				row.Exporter = new(i + 1)
				row.GPUs = new(len(e.uuids))
			}
			return unlessEmpty(row)
		})
	}
	return sources
}

// freshReader gives an empty row for a stale reading. An exporter collects every 30 s by default
// and repeats itself in between, so a reading counts only when the energy counter
// has just moved: any other is of an earlier time, perhaps of another level.
func (e exporter) freshReader() func(context.Context) results.Telemetry {
	var last *float64
	return func(ctx context.Context) results.Telemetry {
		page, err := readExporter(ctx, e.client)
		if err != nil {
			return results.Telemetry{}
		}
		row := e.read(page)
		hasCounter := row.EnergyJ != nil
		hasMoved := hasCounter && last != nil && *last != *row.EnergyJ
		last = row.EnergyJ
		if hasCounter && !hasMoved {
			return results.Telemetry{}
		}
		return row
	}
}
