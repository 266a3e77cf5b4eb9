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
		m.CUDA = fmt.Sprintf("%d.%d", version/1000, version%1000/10)
	}
	count, _ := ask(l, "nvmlDeviceGetCount_v2", l.DeviceGetCount)
	for index := range count {
		handle, ok := ask(l, "nvmlDeviceGetHandleByIndex_v2", func() (nvml.Device, nvml.Return) { return l.DeviceGetHandleByIndex(index) })
		if !ok {
			continue // a GPU that belongs to another job
		}
		device := Device{Index: index, sensor: &card{l, handle}}
		device.UUID, _ = ask(l, "nvmlDeviceGetUUID", handle.GetUUID)
		device.Name, _ = ask(l, "nvmlDeviceGetName", handle.GetName)
		if memory, ok := ask(l, "nvmlDeviceGetMemoryInfo", handle.GetMemoryInfo); ok {
			device.MemoryMiB = int(memory.Total / mebibyte)
		}
		m.all = append(m.all, device)
	}
	return m, nil
}

type card struct {
	library *library
	handle  nvml.Device
}

func (c *card) read() (r Reading) {
	mode, ok := ask(c.library, "nvmlDeviceGetMigMode", func() (int, nvml.Return) {
		current, _, status := c.handle.GetMigMode()
		return current, status
	})
	if ok && mode == nvml.DEVICE_MIG_ENABLE {
		return r // the meters cover the whole card, of which the server has a part
	}
	if millijoules, ok := ask(c.library, "nvmlDeviceGetTotalEnergyConsumption", c.handle.GetTotalEnergyConsumption); ok {
		r.EnergyJ = new(float64(millijoules) / 1000)
	}
	if milliwatts, ok := ask(c.library, "nvmlDeviceGetPowerUsage", c.handle.GetPowerUsage); ok {
		r.Watts = new(float64(milliwatts) / 1000)
	}
	if percent, ok := ask(c.library, "nvmlDeviceGetUtilizationRates", c.handle.GetUtilizationRates); ok {
		r.Utilisation = new(float64(percent.Gpu) / 100)
	}
	// The older call adds the driver's own reservation, which nvidia-smi leaves out.
	if memory, ok := ask(c.library, "nvmlDeviceGetMemoryInfo_v2", c.handle.GetMemoryInfo_v2); ok {
		r.MemoryUsedMiB = new(float64(memory.Used) / mebibyte)
	} else if memory, ok := ask(c.library, "nvmlDeviceGetMemoryInfo", c.handle.GetMemoryInfo); ok {
		r.MemoryUsedMiB = new(float64(memory.Used) / mebibyte)
	}
	reasons, ok := ask(c.library, "nvmlDeviceGetCurrentClocksEventReasons", c.handle.GetCurrentClocksEventReasons)
	if !ok {
		reasons, ok = ask(c.library, "nvmlDeviceGetCurrentClocksThrottleReasons", c.handle.GetCurrentClocksThrottleReasons)
	}
	if ok {
		r.Throttled = new(reasons&Slowdowns != 0)
	}
	return r
}

func (c *card) computePIDs() (pids []int) {
	for _, version := range []string{"_v3", "_v2", ""} { // go-nvml calls the newest that exists
		processes, ok := ask(c.library, "nvmlDeviceGetComputeRunningProcesses"+version, c.handle.GetComputeRunningProcesses)
		for _, process := range processes {
			pids = append(pids, int(process.Pid))
		}
		if ok {
			break
		}
	}
	return pids
}

func (c *card) hasPartition(uuid string) bool {
	partition, ok := ask(c.library, "nvmlDeviceGetHandleByUUID", func() (nvml.Device, nvml.Return) { return c.library.DeviceGetHandleByUUID(uuid) })
	if !ok {
		return false
	}
	parent, ok := ask(c.library, "nvmlDeviceGetDeviceHandleFromMigDeviceHandle", partition.GetDeviceHandleFromMigDeviceHandle)
	return ok && parent == c.handle
}
