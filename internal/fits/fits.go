package fits

import (
	"cmp"
	"errors"
	"fmt"
	"math"
)

const gib = 1 << 30

// A Checkpoint is a model with its weights.
type Checkpoint struct {
	Model
	Bytes     int64
	Quantised bool
	// QuantisesCache is true where the checkpoint asks for a KV cache of its own format.
	QuantisesCache bool
}

// A Launch is what a server's command says of memory. Zero values leave a choice to the engine.
type Launch struct {
	TP, PP, DP int
	MaxLen     int
	// StepTokens is the budget of one step.
	StepTokens int
	// Share is of each GPU's memory.
	Share float64
	// ActivationsApart is true where that share is for weights and cache alone, as SGLang's is.
	ActivationsApart bool
	// MayKeepAll is true where sliding layers may be given room for every token.
	MayKeepAll bool
	// AllowsLonger is true where the context may pass the model's own limit.
	AllowsLonger bool

	Float32, FP8Cache, Quantises bool
}

// Memory is one GPU's, in GiB as nvidia-smi gives it. A name such as A100 leaves a range. Zero is unknown.
type Memory struct{ Least, Most float64 }

// A Verdict says whether the weights, and one request of the whole context, have room.
type Verdict int

// The verdicts.
const (
	UnknownGPU Verdict = iota
	Fits
	TooClose
	TooLarge
	// TooLong means that the engine refuses the context on any GPU.
	TooLong
)

// An Estimate is of a launch on some GPUs. Sizes are in GiB on each GPU.
type Estimate struct {
	Verdict          Verdict
	Context, Longest int
	// Request is the cache of one request of the whole context.
	Weights, Request float64
	// Pool is what is likely to be left for the cache.
	Pool float64
	// Tokens is how many all replicas hold, in requests of the whole context.
	Tokens int
	Memory Memory
	// Enough is the least memory with which the verdict is Fits.
	Enough float64
}

// An engine's own use of memory depends on its version and settings, so a verdict must hold over a range.
const (
	driverGiB = 0.5
	// The default share: vLLM's was the first, and is now the second. SGLang's leaves about as much for the cache.
	olderShare, newerShare = 0.90, 0.92
	// Activations, graphs and buffers usually take this share of a GPU, within limits.
	overheadShare                            = 0.055
	smallGPUOverheadGiB, largeGPUOverheadGiB = 1, 4.5
	// worstOverhead is a multiple of the usual.
	worstOverhead = 2.5
	// leastLoaded allows for tensors that are stored and not loaded, such as a draft layer's.
	leastLoaded = 0.95
	// stepTokens is vLLM's budget on a large GPU.
	stepTokens = 8192
)

// Of estimates a launch.
func Of(c Checkpoint, l Launch, memory Memory) (Estimate, error) {
	e := Estimate{Context: cmp.Or(l.MaxLen, c.longest), Longest: c.longest, Memory: memory}
	switch {
	case l.Quantises && !c.Quantised:
		return e, errors.New("the weights are quantised as they load")
	case c.QuantisesCache && !l.FP8Cache:
		return e, errors.New("the checkpoint may choose the KV cache's format; set kv-cache-dtype")
	case c.hasExperts && l.DP > 1:
		return e, errors.New("data parallelism may spread the experts over its replicas")
	case c.heads%max(1, l.TP) != 0:
		return e, fmt.Errorf("engines refuse a tp that does not divide the model's %d attention heads", c.heads)
	case e.Context == 0:
		return e, errors.New("config.json gives no context; set max_len")
	}
	e.Weights = c.loadedBytes(l) * c.largestStage(l) / float64(max(1, l.TP)) / gib
	leastRequest := c.requestBytes(l, e.Context, cmp.Or(l.StepTokens, stepTokens)) / gib
	e.Request = leastRequest
	if l.MayKeepAll {
		e.Request = c.requestBytes(l, e.Context, e.Context) / gib
	}

	isSure := func(total float64) bool { return c.leastRoom(l, total) >= e.Weights+e.Request }
	for !isSure(e.Enough) {
		e.Enough = math.Floor(e.Enough*1.001) + 1 // a GiB at a time, and faster past any real GPU
	}
	e.Pool = max(0, likelyRoom(l, memory.Least)-e.Weights)
	e.Tokens = int(e.Pool/e.Request*float64(e.Context)) * max(1, l.DP)
	mostRoom := (memory.Most - driverGiB) * cmp.Or(l.Share, newerShare)
	switch {
	case c.longest > 0 && e.Context > c.longest && !l.AllowsLonger:
		e.Verdict = TooLong
	case memory.Least == 0:
		e.Verdict = UnknownGPU
	case isSure(memory.Least):
		e.Verdict = Fits
	case mostRoom < leastLoaded*e.Weights+leastRequest:
		e.Verdict = TooLarge
	default:
		e.Verdict = TooClose
	}
	return e, nil
}

func usualOverhead(total float64) float64 {
	return min(max(overheadShare*total, smallGPUOverheadGiB), largeGPUOverheadGiB)
}

// likelyRoom is for weights and cache together.
func likelyRoom(l Launch, total float64) float64 {
	overhead := usualOverhead(total)
	if l.ActivationsApart {
		overhead /= 2
	}
	return (total-driverGiB)*cmp.Or(l.Share, newerShare) - overhead
}

func (m Model) leastRoom(l Launch, total float64) float64 {
	overhead := worstOverhead * usualOverhead(total)
	if m.hasVision { // the engine sets aside room to encode its largest images
		overhead *= 2
	}
	return (total-driverGiB)*cmp.Or(l.Share, olderShare) - overhead
}

// loadedBytes allows for the engine's float type, which has 16 bits unless 32 are asked for.
func (c Checkpoint) loadedBytes(l Launch) float64 {
	stored := float64(c.Bytes)
	switch {
	case c.Quantised || c.isFloat32 == l.Float32:
		return stored
	case l.Float32:
		return stored * 2
	}
	return stored / 2
}

// largestStage is the share of the layers in a pipeline's fullest stage.
func (m Model) largestStage(l Launch) float64 {
	layers := float64(m.layers)
	return math.Ceil(layers/float64(max(1, l.PP))) / layers
}

// requestBytes is one request's cache on one GPU. A sliding layer holds its window and one step's tokens.
func (m Model) requestBytes(l Launch, context, step int) float64 {
	headsHere := math.Ceil(float64(m.kvHeads) / float64(max(1, l.TP)))
	numbers := 2 * headsHere * float64(m.headSize)
	if m.latentSize > 0 {
		numbers = float64(m.latentSize)
	}
	numberBytes := 2.0
	if l.FP8Cache {
		numberBytes = 1
	} else if l.Float32 {
		numberBytes = 4
	}
	inFull := float64(m.layers-m.slidingLayers) * float64(context)
	inSliding := float64(m.slidingLayers) * float64(min(context, m.window+step))
	return (inFull + inSliding) * numbers * numberBytes * m.largestStage(l)
}
