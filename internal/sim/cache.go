package sim

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"
)

const (
	blockWords      = 16
	maxCachedBlocks = 1 << 18
	// A longer word is two tokens, so that calibration has something to find.
	longestToken = 7
)

func countTokens(words []string) int {
	tokens := len(words)
	for _, word := range words {
		if len(word) > longestToken {
			tokens++
		}
	}
	return tokens
}

// prefixCache remembers prompts in whole blocks, as vLLM's does.
type prefixCache struct {
	mu            sync.Mutex
	seed          maphash.Seed
	blocks        map[uint64]bool
	queries, hits int
}

// lookUp returns the prompt's length and how much of it was cached, then caches it.
func (c *prefixCache) lookUp(prompt, salt string) (tokens, cached int) {
	words := strings.Fields(prompt)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.blocks == nil || len(c.blocks) > maxCachedBlocks {
		c.seed = maphash.MakeSeed()
		c.blocks = map[uint64]bool{}
	}
	var prefix maphash.Hash
	prefix.SetSeed(c.seed)
	prefix.WriteString(salt)
	wholeBlocks := len(words) / blockWords
	for block := range slices.Chunk(words[:wholeBlocks*blockWords], blockWords) {
		prefix.WriteString(strings.Join(block, " "))
		if c.blocks[prefix.Sum64()] {
			cached += countTokens(block)
		}
		c.blocks[prefix.Sum64()] = true
	}
	tokens = countTokens(words)
	c.queries += tokens
	c.hits += cached
	return tokens, cached
}
