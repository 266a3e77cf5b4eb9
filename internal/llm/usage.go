package llm

// Usage is the server's own count of a request's tokens. What it did not say is -1.
type Usage struct {
	Input, Output, Cached int
	// Reasoning is the part of Output that was thinking, and CacheWrite the part of Input that was put in a cache.
	// They are 0 if the server did not say.
	Reasoning, CacheWrite int
}

var noUsage = Usage{Input: -1, Output: -1, Cached: -1}

// The counts that a usage object may hold.
const (
	inputCount = iota
	outputCount
	totalCount
	cachedCount
	cacheWriteCount
	reasoningCount
	kindsOfCount
)

// usageFields are the names that servers give each count, at the top of usage or in one of its detailFields.
var usageFields = map[string]int{
	"prompt_tokens":               inputCount,
	"completion_tokens":           outputCount,
	"total_tokens":                totalCount,
	"cached_tokens":               cachedCount,
	"prompt_cache_hit_tokens":     cachedCount,
	"cache_read_input_tokens":     cachedCount,
	"cache_write_tokens":          cacheWriteCount,
	"cache_creation_tokens":       cacheWriteCount,
	"cache_creation_input_tokens": cacheWriteCount,
	"reasoning_tokens":            reasoningCount,
}

var detailFields = map[string]bool{"prompt_tokens_details": true, "completion_tokens_details": true}

type usageCounts [kindsOfCount]int

// read keeps the highest value of a count that is given twice.
func (counts *usageCounts) read(s *scanner, isDetail bool) {
	if !s.enter('{') {
		return
	}
	for s.more() {
		name := s.key()
		kind, isCount := usageFields[string(name)]
		switch {
		case isCount && (!isDetail || kind >= cachedCount):
			counts[kind] = max(counts[kind], s.count())
		case !isDetail && detailFields[string(name)]:
			counts.read(s, true)
		default:
			s.value()
		}
	}
}

// read leaves u as it is where the object is null or empty.
func (u *Usage) read(s *scanner) {
	none := usageCounts{-1, -1, -1, -1, -1, -1}
	counts := none
	counts.read(s, false)
	if counts == none {
		return
	}
	*u = Usage{
		Input:      counts[inputCount],
		Output:     counts[outputCount],
		Cached:     counts[cachedCount],
		Reasoning:  max(0, counts[reasoningCount]),
		CacheWrite: max(0, counts[cacheWriteCount]),
	}
	// Gemini bills its thoughts as output, and counts them only in the total.
	if thoughts := counts[totalCount] - u.Input - u.Output; thoughts > 0 && u.Input > 0 && u.Output >= 0 {
		u.Output += thoughts
		u.Reasoning = max(u.Reasoning, thoughts)
	}
}
