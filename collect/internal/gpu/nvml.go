//go:build linux && cgo

package gpu

import (
	"fmt"
	"sync"

	"github.com/NVIDIA/go-nvml/pkg/nvml"
)

const mebibyte = 1 << 20

// library guards NVML, where a call to a function that is not loaded kills the process.
type library struct {
	nvml.Interface
	mutex  sync.RWMutex
	closed bool
}

// ask makes the call if the driver has its symbol, and reports whether it succeeded.
func ask[T any](l *library, symbol string, call func() (T, nvml.Return)) (value T, ok bool) {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	if l.closed || l.Extensions().LookupSymbol(symbol) != nil {
		return value, false
	}
	value, status := call()
	return value, status == nvml.SUCCESS
}

func (l *library) close() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if !l.closed {
		l.closed = true
		_ = l.Shutdown()
	}
}

func openDriver() (*Machine, error) {
	l := &library{Interface: nvml.New()}
	if status := l.Init(); status != nvml.SUCCESS {
		return nil, fmt.Errorf("no NVIDIA driver: %w", status)
	}
	m := &Machine{release: l.close}
	m.Driver, _ = ask(l, "nvmlSystemGetDriverVersion", l.SystemGetDriverVersion)
	if version, ok := ask(l, "nvmlSystemGetCudaDriverVersion", l.SystemGetCudaDriverVersion); ok {
		major := version / 1000
		minor := version % 1000 / 10
		m.CUDA = fmt.Sprintf("%d.%d", major, minor)
	}
	count, _ := ask(l, "nvmlDeviceGetCount_v2", l.DeviceGetCount)
	for index := range count {
		getHandle := func() (nvml.Device, nvml.Return) { return l.DeviceGetHandleByIndex(index) }
		handle, ok := ask(l, "nvmlDeviceGetHandleByIndex_v2", getHandle)
		if !ok {
			continue // a GPU that belongs to another job
		}
		device := Device{Index: index, sensor: &nvmlSensor{l, handle}}
		device.UUID, _ = ask(l, "nvmlDeviceGetUUID", handle.GetUUID)
		device.Name, _ = ask(l, "nvmlDeviceGetName", handle.GetName)
		if memory, ok := ask(l, "nvmlDeviceGetMemoryInfo", handle.GetMemoryInfo); ok {
			device.MemoryMiB = int(memory.Total / mebibyte)
		}
		m.all = append(m.all, device)
	}
	return m, nil
}

// An nvmlSensor reads one GPU through the driver.
type nvmlSensor struct {
	library *library
	handle  nvml.Device
}

func (s *nvmlSensor) read() Reading {
	if s.isPartitioned() {
		return Reading{} // the meters cover the whole GPU, of which the server has a part
	}
	r := Reading{MemoryUsedMiB: s.memoryUsedMiB(), Throttled: s.throttled()}
	if mJ, ok := ask(s.library, "nvmlDeviceGetTotalEnergyConsumption", s.handle.GetTotalEnergyConsumption); ok {
		r.EnergyJ = new(float64(mJ) / 1000)
	}
	if mW, ok := ask(s.library, "nvmlDeviceGetPowerUsage", s.handle.GetPowerUsage); ok {
		r.Watts = new(float64(mW) / 1000)
	}
	if percent, ok := ask(s.library, "nvmlDeviceGetUtilizationRates", s.handle.GetUtilizationRates); ok {
		r.Utilisation = new(float64(percent.Gpu) / 100)
	}
	return r
}

func (s *nvmlSensor) isPartitioned() bool {
	mode, ok := ask(s.library, "nvmlDeviceGetMigMode", func() (int, nvml.Return) {
		current, _, status := s.handle.GetMigMode()
		return current, status
	})
	return ok && mode == nvml.DEVICE_MIG_ENABLE
}

func (s *nvmlSensor) memoryUsedMiB() *float64 {
	if memory, ok := ask(s.library, "nvmlDeviceGetMemoryInfo_v2", s.handle.GetMemoryInfo_v2); ok {
		return new(float64(memory.Used) / mebibyte)
	}
	// The older call adds the driver's own reservation, which nvidia-smi leaves out.
	if memory, ok := ask(s.library, "nvmlDeviceGetMemoryInfo", s.handle.GetMemoryInfo); ok {
		return new(float64(memory.Used) / mebibyte)
	}
	return nil
}

func (s *nvmlSensor) throttled() *bool {
	const (
		symbol      = "nvmlDeviceGetCurrentClocksEventReasons"
		olderSymbol = "nvmlDeviceGetCurrentClocksThrottleReasons"
	)
	reasons, ok := ask(s.library, symbol, s.handle.GetCurrentClocksEventReasons)
	if !ok {
		reasons, ok = ask(s.library, olderSymbol, s.handle.GetCurrentClocksThrottleReasons)
	}
	if !ok {
		return nil
	}
	return new(reasons&Slowdowns != 0)
}

func (s *nvmlSensor) computePIDs() (pids []int) {
	for _, version := range []string{"_v3", "_v2", ""} { // go-nvml calls the newest that exists
		symbol := "nvmlDeviceGetComputeRunningProcesses" + version
		processes, ok := ask(s.library, symbol, s.handle.GetComputeRunningProcesses)
		for _, process := range processes {
			pids = append(pids, int(process.Pid))
		}
		if ok {
			break
		}
	}
	return pids
}

func (s *nvmlSensor) hasPartition(uuid string) bool {
	getHandle := func() (nvml.Device, nvml.Return) { return s.library.DeviceGetHandleByUUID(uuid) }
	partition, ok := ask(s.library, "nvmlDeviceGetHandleByUUID", getHandle)
	if !ok {
		return false
	}
	getParent := partition.GetDeviceHandleFromMigDeviceHandle
	parent, ok := ask(s.library, "nvmlDeviceGetDeviceHandleFromMigDeviceHandle", getParent)
	return ok && parent == s.handle
}
