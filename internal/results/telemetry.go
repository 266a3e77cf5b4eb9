package results

// Telemetry is a row of telemetry.parquet: one reading of the GPUs or of the server.
type Telemetry struct {
	RunID        string   `json:"run_id" doc:"The run that the row belongs to."`
	LevelID      string   `json:"level_id" doc:"The level that the row belongs to."`
	AtUS         int      `json:"at_us" unit:"µs" doc:"When the reading was taken, from the level's time zero."`
	Replica      *int     `json:"replica" doc:"Which of several replicas was read, from 1. All are read at one at_us, and one that did not answer has no figures."`
	Exporter     *int     `json:"exporter" doc:"Which of several dcgm-exporters was read, from 1. It has no figures where it had nothing new."`
	GPUs         *int     `json:"gpus" doc:"The server's GPUs at that exporter."`
	EnergyJ      *float64 `json:"energy_j" unit:"J" doc:"The energy counters of the server's GPUs, added up."`
	Watts        *float64 `json:"watts" unit:"W" doc:"Their power, added up."`
	GPUUtil      *float64 `json:"gpu_util" unit:"share" doc:"Their mean utilisation."`
	GPUMemoryMiB *float64 `json:"gpu_memory_mib" unit:"MiB" doc:"Their memory in use, added up."`
	Throttled    *int     `json:"throttled" doc:"1 if heat or a power brake slowed any of them, and else 0."`
	ServerGauges
	ClientLagMS *float64 `json:"client_lag_ms" unit:"ms" doc:"How late the client ran since the last reading, on average."`
}

// ServerGauges is what an engine's metrics page says at one moment.
type ServerGauges struct {
	Running      *float64 `json:"running" doc:"Requests that the engine has running."`
	Waiting      *float64 `json:"waiting" doc:"Requests in its queue."`
	KVUse        *float64 `json:"kv_use" unit:"share" doc:"The share of its KV cache in use, on the fullest replica."`
	Preemptions  *float64 `json:"preemptions" doc:"Its count of preemptions so far."`
	CacheHits    *float64 `json:"cache_hits" doc:"Its count of prefix-cache hits so far."`
	CacheLookups *float64 `json:"cache_lookups" doc:"Its count of prefix-cache look-ups so far, in the same unit."`
	PromptTokens *float64 `json:"prompt_tokens" unit:"tokens" doc:"Its count of prompt tokens so far."`
	OutputTokens *float64 `json:"output_tokens" unit:"tokens" doc:"Its count of output tokens so far."`
	CacheBlock   *float64 `json:"cache_block_tokens" unit:"tokens" doc:"Its prefix cache finds tokens only in whole blocks of this size."`
	SpeculationGauges
}

// Tokens is all that the engine has counted so far. It falls only at a restart.
func (g ServerGauges) Tokens() *float64 {
	if g.PromptTokens == nil && g.OutputTokens == nil {
		return nil
	}
	return new(OrZero(g.PromptTokens) + OrZero(g.OutputTokens))
}

// Readings are the figures of a level that come from its telemetry.
type Readings struct {
	Watts           *float64 `json:"watts" label:"Power" unit:"W" better:"lower" doc:"Mean power of the server's GPUs in the window, from their energy counters where those can be read."`
	GPUUtilMean     *float64 `json:"gpu_util_mean" label:"GPU use" unit:"share" doc:"The share of time in which a kernel ran. 100% does not mean that the GPU can do no more."`
	GPUMemoryMiBMax *float64 `json:"gpu_memory_mib_max" label:"GPU memory" unit:"MiB" doc:"The most memory in use, over the server's GPUs."`
	ThrottledShare  *float64 `json:"throttled_share" unit:"share" better:"lower" doc:"The share of readings in which a GPU was slowed by heat or a power brake."`
	RunningMean     *float64 `json:"running_mean" label:"Running" doc:"Requests that the engine had running, on average."`
	RunningMax      *float64 `json:"running_max" doc:"The most that it had running."`
	WaitingMean     *float64 `json:"waiting_mean" label:"Waiting" better:"lower" doc:"Requests in the engine's queue, on average."`
	WaitingMax      *float64 `json:"waiting_max" better:"lower" doc:"The most in its queue."`
	KVUseMean       *float64 `json:"kv_use_mean" unit:"share" doc:"The share of the KV cache in use, on average."`
	KVUseMax        *float64 `json:"kv_use_max" label:"KV peak" unit:"share" doc:"The most of the KV cache in use."`
	KVUseClimb      *float64 `json:"kv_use_climb" unit:"share" doc:"The share of the cache by which its use rose in each third of the window."`
	Preemptions     *float64 `json:"preemptions" label:"Preemptions" better:"lower" doc:"Requests that the engine set aside for want of KV cache, from the window's start to the level's end."`
	CacheHitRate    *float64 `json:"cache_hit_rate" label:"Cache hits" unit:"share" doc:"The share of prompt tokens found in the prefix cache, by the server's metrics."`
	CacheBlock      *float64 `json:"cache_block_tokens" unit:"tokens" doc:"The size of the prefix cache's blocks, by the server's metrics."`
	MetricsCoverage *float64 `json:"metrics_coverage" unit:"share" doc:"Tokens that the metrics page counted, over those of the level's requests; 0 if its count fell. Outside 0.8 to 1.25, or half a replica's share, the page's queue, KV and cache figures are null."`

	ByReplica []Replica `json:"by_replica" doc:"Each replica's share of the tokens, queue and cache, as a JSON list. Empty for one."`
}

// A Replica is what one of several servers behind a router did at a level.
type Replica struct {
	Number       int      `json:"replica" label:"Replica" doc:"Its place in metrics, and then by address."`
	Share        *float64 `json:"share" label:"Share" unit:"share" doc:"Its share of the tokens that all replicas counted."`
	RunningMean  *float64 `json:"running_mean" label:"Running" doc:"Requests that it had running, on average."`
	WaitingMean  *float64 `json:"waiting_mean" label:"Waiting" doc:"Requests in its queue, on average."`
	KVUseMax     *float64 `json:"kv_use_max" label:"KV peak" unit:"share" doc:"The most of its KV cache in use."`
	CacheHitRate *float64 `json:"cache_hit_rate" label:"Cache hits" unit:"share" doc:"The share of its prompt tokens found in its prefix cache."`
}

// Metrics pages are of a level's load while their coverage is this near to 1.
const (
	widestMargin    = 0.2
	narrowestMargin = 0.03
)

// MetricsMislead reports whether the metrics page was shown to count only part of the load, or other work too.
func (r Readings) MetricsMislead() bool {
	halfAReplica := 0.5 / float64(max(1, len(r.ByReplica))) // so that one left out, or counted twice, shows
	least := 1 - min(max(halfAReplica, narrowestMargin), widestMargin)
	coverage := OrNaN(r.MetricsCoverage)
	return coverage < least || coverage > 1/least
}

// MetricsArePart reports whether some of the load went to a replica whose page was not read.
func (r Readings) MetricsArePart() bool { return r.MetricsMislead() && *r.MetricsCoverage < 1 }

// UsualCacheBlock is the most tokens that a cache loses by keeping only whole blocks, unless it says more:
// vLLM's on a CPU.
const UsualCacheBlock = 128

// BlockLoss is the most tokens of a prompt that a working cache may fail to find.
func (r Readings) BlockLoss() float64 { return max(UsualCacheBlock, OrZero(r.CacheBlock)) }
