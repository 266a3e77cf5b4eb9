package collect

import (
	"context"
	"net"
	"net/url"
	"strconv"

	"infercard/collect/internal/gpu"
	"infercard/collect/internal/telemetry"
	"infercard/internal/badinput"
	"infercard/internal/engine"
	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/results"
)

// instruments are what is read beside a server's replies. Each is empty where there is none.
type instruments struct {
	pages telemetry.Pages
	// gpus read the server's GPUs, from this machine's driver or from dcgm-exporters.
	gpus    []telemetry.Source
	gpuInfo gpuInfo
}

// gpuInfo describes the GPUs that a server was found on.
type gpuInfo struct {
	count              int
	name, driver, cuda string
}

// sources are for one level, which ends with ctx.
func (in instruments) sources(ctx context.Context) []telemetry.Source {
	sources := append([]telemetry.Source{telemetry.ClientLag(ctx)}, in.gpus...)
	if len(in.pages.Replicas) > 0 {
		sources = append(sources, in.pages.Read)
	}
	return sources
}

// requestsInServer counts those running or waiting, where every replica says.
func (in instruments) requestsInServer(ctx context.Context) (requests float64, known bool) {
	rows := in.pages.Read(ctx)
	for _, row := range rows {
		if row.Running == nil {
			return 0, false
		}
		requests += *row.Running + results.OrZero(row.Waiting)
	}
	return requests, len(rows) > 0
}

// An instrumentFinder finds a server's GPUs, and tells the user where it cannot.
type instrumentFinder struct {
	pair     plan.Pair
	host     *host
	client   *llm.Client
	identity engine.Identity
	// launcher is nil for a server that is attached to.
	launcher *launcher
}

func (f instrumentFinder) find(ctx context.Context) (found instruments, err error) {
	if err := f.checkGPUsOfReplicas(); err != nil {
		return found, err
	}
	if len(f.pair.DCGM) > 0 {
		found.gpus, found.gpuInfo, err = f.findExporters(ctx)
		return found, prefixed("dcgm", err)
	}
	gpus := f.findLocalGPUs()
	if f.startedElsewhere(gpus) {
		const elsewhere = "No energy figures: the server started on other GPUs than devices names. " +
			"Make its command heed CUDA_VISIBLE_DEVICES, or change devices"
		f.host.progress.Line(elsewhere)
		return found, nil
	}
	if len(gpus) > 0 && f.tooFewForReplicas(len(gpus)) {
		const tooFew = "No energy figures: the server was found on %d GPUs, too few for %d replicas. " +
			"Name them all with devices, or their exporters with dcgm"
		f.host.progress.Line(tooFew, len(gpus), f.identity.Replicas)
		return found, nil
	}
	f.reportGPUs(len(gpus))
	if len(gpus) > 0 {
		machine := f.host.gpus
		found.gpus = []telemetry.Source{telemetry.NVML(gpus)}
		found.gpuInfo = gpuInfo{count: len(gpus), name: gpus[0].Name, driver: machine.Driver, cuda: machine.CUDA}
	}
	return found, nil
}

// tooFewForReplicas reports whether so many GPUs can only be some replicas', unless devices says that they share.
func (f instrumentFinder) tooFewForReplicas(gpus int) bool {
	id := f.identity
	return len(f.pair.Hardware.Devices) == 0 && gpus < id.Replicas*max(1, id.TP)*max(1, id.PP)
}

// checkGPUsOfReplicas keeps the throughput of all replicas from being credited to the GPUs and the price of one.
func (f instrumentFinder) checkGPUsOfReplicas() error {
	const tooFew = "gpus is %d, too few for %d replicas; give gpus and price for all of them together. " +
		"If they share GPUs, name those with devices, or leave gpu and gpus out"
	if gpus := f.pair.Hardware.GPUs; gpus > 0 && f.tooFewForReplicas(gpus) {
		return badinput.Errorf(tooFew, gpus, f.identity.Replicas)
	}
	return nil
}

func (f instrumentFinder) findExporters(ctx context.Context) ([]telemetry.Source, gpuInfo, error) {
	const tooFew = "No energy figures: dcgm shows %d× %s, too few for %d replicas. " +
		"Name every node's exporter or, if the replicas share GPUs, name those with devices"
	addresses := f.host.locate(ctx, f.pair.DCGM)
	gpus, err := telemetry.FindGPUs(ctx, addresses, f.pair.Hardware.Devices, f.pair.Hardware.GPUs)
	if err != nil {
		return nil, gpuInfo{}, err
	}
	info := gpuInfo{count: len(gpus.UUIDs), name: gpus.Name, driver: gpus.Driver}
	switch {
	case gpus.Partitioned:
		f.host.progress.Line("No energy figures: the %s is split by MIG, and its meters cover all of it", info.name)
		return nil, info, nil
	case f.tooFewForReplicas(info.count):
		f.host.progress.Line(tooFew, info.count, info.name, f.identity.Replicas)
		return nil, gpuInfo{}, nil
	}
	f.host.progress.Line("Reading %d× %s from the dcgm-exporter", info.count, info.name)
	return gpus.Sources(), info, nil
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
	case f.identity.Engine.Simulated && found == 0:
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
