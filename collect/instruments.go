package collect

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"strconv"

	"infercard/collect/internal/gpu"
	"infercard/collect/internal/telemetry"
	"infercard/internal/engine"
	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/results"
)

// instruments are what is read beside a server's replies. Each is nil where there is none.
type instruments struct {
	// metrics reads the server's own page.
	metrics telemetry.Source
	// gpus reads the server's GPUs, from this machine's driver or from a dcgm-exporter.
	gpus    telemetry.Source
	gpuInfo gpuInfo
}

// gpuInfo describes the GPUs that a server was found on.
type gpuInfo struct {
	count              int
	name, driver, cuda string
}

// sources are for one level, which ends with ctx.
func (in instruments) sources(ctx context.Context) []telemetry.Source {
	sources := []telemetry.Source{telemetry.ClientLag(ctx)}
	if in.gpus != nil {
		sources = append(sources, in.gpus)
	}
	if in.metrics != nil {
		sources = append(sources, in.metrics)
	}
	return sources
}

// requestsInServer counts those running or waiting, where the server says.
func (in instruments) requestsInServer(ctx context.Context) (requests float64, known bool) {
	if in.metrics == nil {
		return 0, false
	}
	gauges, _ := in.metrics(ctx)
	if gauges.Running == nil {
		return 0, false
	}
	return *gauges.Running + results.OrZero(gauges.Waiting), true
}

// An instrumentFinder finds a server's instruments, and tells the user of those that it lacks.
type instrumentFinder struct {
	pair   plan.Pair
	host   *host
	client *llm.Client
	engine *engine.Engine
	// launcher is nil for a server that is attached to.
	launcher *launcher
}

func (f instrumentFinder) find(ctx context.Context) (found instruments, err error) {
	found.metrics, err = f.findMetrics(ctx)
	if err != nil {
		return found, err
	}
	if f.pair.DCGM != "" {
		found.gpus, found.gpuInfo, err = f.findExporter(ctx)
		return found, prefixed("dcgm", err)
	}
	gpus := f.findLocalGPUs()
	if f.startedElsewhere(gpus) {
		const elsewhere = "No energy figures: the server started on other GPUs than devices names. " +
			"Make its command heed CUDA_VISIBLE_DEVICES, or change devices"
		f.host.progress.Line(elsewhere)
		return found, nil
	}
	f.reportGPUs(len(gpus))
	if len(gpus) > 0 {
		machine := f.host.gpus
		found.gpus = telemetry.NVML(gpus)
		found.gpuInfo = gpuInfo{count: len(gpus), name: gpus[0].Name, driver: machine.Driver, cuda: machine.CUDA}
	}
	return found, nil
}

// findMetrics looks once for the page, so that a server without one is not asked all through a level.
func (f instrumentFinder) findMetrics(ctx context.Context) (telemetry.Source, error) {
	client := f.client
	path := f.engine.MetricsPath()
	if f.pair.Metrics != "" {
		path = engine.DefaultMetricsPath
		client = llm.NewClient(f.pair.Metrics, "", f.host.dial)
	}
	page, err := telemetry.ReadPage(ctx, client, path)
	switch {
	case llm.FailureOf(err).Class == llm.Timeout: // it is there, and slow
	case err != nil && f.pair.Metrics != "":
		return nil, fmt.Errorf("metrics: cannot read %s/metrics: %w", f.pair.Metrics, err)
	case f.engine.Gauges(page) == results.ServerGauges{}:
		f.host.progress.Line("The server has no metrics page, so its queue and KV cache are not recorded")
		return nil, nil
	}
	return telemetry.Server(client, path, f.engine), nil
}

func (f instrumentFinder) findExporter(ctx context.Context) (telemetry.Source, gpuInfo, error) {
	client := llm.NewClient(f.pair.DCGM, "", f.host.dial)
	exporter, err := telemetry.FindExporter(ctx, client, f.pair.Hardware.Devices, f.pair.Hardware.GPUs)
	if err != nil {
		return nil, gpuInfo{}, err
	}
	info := gpuInfo{count: len(exporter.UUIDs), name: exporter.Name, driver: exporter.Driver}
	if exporter.Partitioned {
		f.host.progress.Line("No energy figures: the %s is split by MIG, and its meters cover all of it", info.name)
		return nil, info, nil
	}
	f.host.progress.Line("Reading %d× %s from the dcgm-exporter", info.count, info.name)
	return exporter.Source(), info, nil
}

// localPort reports whether the server is on this machine. The port is 0 if its address names none.
func (f instrumentFinder) localPort() (port int, isLocal bool) {
	address, _ := url.Parse(f.client.Base) // it has been checked
	port, _ = strconv.Atoi(address.Port())
	name := address.Hostname()
	return port, name == "localhost" || net.ParseIP(name).IsLoopback()
}

// findLocalGPUs never credits this machine's GPUs to a server that is not shown to use them.
func (f instrumentFinder) findLocalGPUs() gpu.Set {
	port, isLocal := f.localPort()
	switch {
	case !isLocal:
		return nil
	case len(f.pair.Hardware.Devices) > 0:
		named, _ := f.host.gpus.Pick(f.pair.Hardware.Devices) // preflight has checked them
		return named
	case f.launcher != nil:
		return f.launcher.gpus
	case port > 0:
		return f.host.gpus.UsedByListener(port)
	}
	return nil
}

// startedElsewhere reports whether a launched server was seen on other GPUs in place of some that are named.
func (f instrumentFinder) startedElsewhere(named gpu.Set) bool {
	if f.launcher == nil {
		return false
	}
	seen := f.launcher.gpus
	return !seen.Holds(named) && !named.Holds(seen)
}

func (f instrumentFinder) reportGPUs(found int) {
	const (
		remote   = "the server is on another machine. Name its dcgm-exporter with dcgm or --dcgm"
		notFound = "the server was not found on a GPU of this machine. " +
			"If it is on one, name it with devices or --devices"
		otherCount = "The server uses %d of its entry's %d GPUs: energy counts those, and cost the whole entry"
	)
	say := f.host.progress.Line
	_, isLocal := f.localPort()
	planned := f.pair.Hardware.GPUs
	switch {
	case f.engine.Simulated && found == 0:
	case !isLocal:
		say("No energy figures: %s", remote)
	case found == 0 && f.host.gpus == nil:
		say("No energy figures: %v", f.host.whyNoGPUs)
	case found == 0:
		say("No energy figures: %s", notFound)
	case planned > 0 && planned != found:
		say(otherCount, found, planned)
	}
}
