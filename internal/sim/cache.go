package sim

import (
	"cmp"
	"container/list"
	"hash/maphash"
	"slices"
	"strings"
	"sync"
)

const (
	blockWords         = 16
	defaultCacheTokens = 1 << 22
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

// prefixCache remembers texts in whole blocks, and forgets the least recently used, as vLLM's does.
type prefixCache struct {
	seed      maphash.Seed
	maxBlocks int

	mu            sync.Mutex
	blocks        map[uint64]*list.Element
	byAge         list.List // of the blocks' keys, newest first
	queries, hits int
}

func newPrefixCache(config Config) *prefixCache {
	c := &prefixCache{seed: maphash.MakeSeed(), blocks: map[uint64]*list.Element{}}
	if !config.NoPrefixCache {
		c.maxBlocks = cmp.Or(config.CacheTokens, defaultCacheTokens) / blockWords
	}
	return c
}

// A block's key follows from all of the text up to its end.
type block struct {
	key    uint64
	tokens int
}

func (c *prefixCache) blocksOf(words []string, salt string) (blocks []block) {
	if c.maxBlocks == 0 {
		return nil
	}
	var prefix maphash.Hash
	prefix.SetSeed(c.seed)
	prefix.WriteString(salt)
	wholeBlocks := len(words) / blockWords
	for own := range slices.Chunk(words[:wholeBlocks*blockWords], blockWords) {
		prefix.WriteString(strings.Join(own, " "))
		blocks = append(blocks, block{key: prefix.Sum64(), tokens: countTokens(own)})
	}
	return blocks
}

// lookUp returns the prompt's length and how much of it was cached, then caches it.
func (c *prefixCache) lookUp(prompt, salt string) (tokens, cached int) {
	words := strings.Fields(prompt)
	blocks := c.blocksOf(words, salt)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, b := range blocks {
		if c.blocks[b.key] == nil {
			break
		}
		cached += b.tokens
	}
	c.touch(blocks)
	tokens = countTokens(words)
	c.queries += tokens
	c.hits += cached
	return tokens, cached
}

// keep caches a prompt with its reply.
func (c *prefixCache) keep(text, salt string) {
	if c.maxBlocks == 0 {
		return
	}
	blocks := c.blocksOf(strings.Fields(text), salt)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.touch(blocks)
}

// touch makes the blocks the newest, and the first of them the newest of all, so that a text is lost from its end.
func (c *prefixCache) touch(blocks []block) {
	for _, b := range slices.Backward(blocks) {
		if held := c.blocks[b.key]; held != nil {
			c.byAge.MoveToFront(held)
		} else {
			c.blocks[b.key] = c.byAge.PushFront(b.key)
		}
	}
	for len(c.blocks) > c.maxBlocks {
		oldest := c.byAge.Remove(c.byAge.Back())
		delete(c.blocks, oldest.(uint64))
	}
}
