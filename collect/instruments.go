package collect

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"strconv"

	"infercard/collect/internal/telemetry"
	"infercard/internal/llm"
	"infercard/internal/results"
)

// findGPUs never credits this machine's GPUs to a server that is not shown to use them.
func (s *server) findGPUs(ctx context.Context) (err error) {
	hardware := s.pair.Hardware
	if s.pair.DCGM != "" {
		s.gpus = nil
		s.exporter, err = telemetry.FindExporter(ctx, llm.NewClient(s.pair.DCGM, "", s.Dial), hardware.Devices, hardware.GPUs)
		if err == nil {
			s.Progress.Line("Reading %d× %s from the dcgm-exporter", len(s.exporter.UUIDs), s.exporter.Name)
		}
		return prefixed("dcgm", err)
	}
	address, _ := url.Parse(s.client.Base) // it has been checked
	local := address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
	if len(hardware.Devices) > 0 && local {
		s.gpus, _ = s.machine.Pick(hardware.Devices) // preflight has checked them
	} else if port, err := strconv.Atoi(address.Port()); err == nil && local && s.process == nil {
		s.gpus = s.machine.UsedByListener(port)
	}
	switch {
	case s.identity.Engine.Simulated && len(s.gpus) == 0:
	case !local:
		s.Progress.Line("No energy figures: the server is on another machine. Name its dcgm-exporter with dcgm or --dcgm")
	case len(s.gpus) == 0 && s.machine == nil:
		s.Progress.Line("No energy figures: %v", s.noGPU)
	case len(s.gpus) == 0:
		s.Progress.Line("No energy figures: the server was not found on a GPU of this machine. If it is on one, name it with devices or --devices")
	case hardware.GPUs > 0 && hardware.GPUs != len(s.gpus):
		s.Progress.Line("The server uses %d of its entry's %d GPUs: energy counts those, and cost the whole entry", len(s.gpus), hardware.GPUs)
	}
	return nil
}

func (s *server) describeGPUs(run *results.Run) {
	found := len(s.gpus)
	if s.exporter != nil {
		run.GPUName, run.Driver, found = s.exporter.Name, s.exporter.Driver, len(s.exporter.UUIDs)
	} else if found > 0 {
		run.GPUName, run.Driver, run.CUDA = s.gpus[0].Name, s.machine.Driver, s.machine.CUDA
	}
	run.Hardware, run.GPUCount = cmp.Or(s.pair.Hardware.Name, run.GPUName), known(s.pair.Hardware.GPUs, found)
}

// findMetrics looks once for the page, so that a server without one is not asked all through a level.
func (s *server) findMetrics(ctx context.Context) error {
	s.metrics = s.client
	if s.pair.Metrics != "" {
		s.metrics = llm.NewClient(s.pair.Metrics, "", s.Dial)
	}
	page, err := telemetry.ReadPage(ctx, s.metrics)
	switch {
	case llm.FailureOf(err).Class == llm.Timeout: // it is there, and slow
	case err != nil && s.pair.Metrics != "":
		return fmt.Errorf("metrics: cannot read %s/metrics: %w", s.pair.Metrics, err)
	case s.identity.Engine.Gauges(page) == results.ServerGauges{}:
		s.metrics = nil
		s.Progress.Line("The server has no metrics page, so its queue and KV cache are not recorded")
	}
	return nil
}

// telemetrySources are for one level, which ends with ctx.
func (s *server) telemetrySources(ctx context.Context) []telemetry.Source {
	sources := []telemetry.Source{telemetry.ClientLag(ctx)}
	if s.exporter != nil {
		sources = append(sources, s.exporter.Source())
	} else if len(s.gpus) > 0 {
		sources = append(sources, telemetry.NVML(s.gpus))
	}
	if s.metrics != nil {
		sources = append(sources, telemetry.Server(s.metrics, s.identity.Engine))
	}
	return sources
}
