package judge

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"infercard/internal/results"
)

// hardwareKinds remembers each answer, as a site asks for every row of every table.
var hardwareKinds sync.Map

// HardwareKind names the hardware without its count of GPUs. The driver's name fills in what the plan's leaves open.
func (j Judged) HardwareKind() string {
	written := j.WrittenHardware()
	count := strconv.Itoa(results.OrZero(j.Run.GPUCount))
	question := [3]string{written, count, j.Run.GPUName}
	kind, isKnown := hardwareKinds.Load(question)
	if !isKnown {
		kind = hardwareKind(written, count, j.Run.GPUName)
		hardwareKinds.Store(question, kind)
	}
	return kind.(string)
}

func hardwareKind(written, count, driversName string) string {
	uncounted := strings.TrimSuffix(strings.ToLower(written), "x"+count)
	if name, isGPU := results.NameOfGPU(uncounted, driversName); isGPU {
		return name
	}
	return written
}

// WrittenHardware is the kind as the run spells it. Addresses are made from it.
func (j Judged) WrittenHardware() string {
	name := cmp.Or(j.Run.GPU, j.Run.Hardware, j.Run.GPUName)
	gpus := results.OrZero(j.Run.GPUCount)
	if gpus == 0 {
		return name
	}
	for _, times := range []string{"×", "x"} { // a name such as 8xH100 holds the count already
		name = strings.TrimPrefix(name, strconv.Itoa(gpus)+times)
	}
	return cmp.Or(strings.TrimLeft(name, " -_"), "GPU")
}

// Hardware names the hardware, after its count of GPUs.
func (j Judged) Hardware() string {
	if gpus := results.OrZero(j.Run.GPUCount); gpus > 0 {
		return fmt.Sprintf("%d× %s", gpus, j.HardwareKind())
	}
	return j.HardwareKind()
}
