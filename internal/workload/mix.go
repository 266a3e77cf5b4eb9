package workload

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
)

// A block of requests holds the rarest class so many times. Random arrivals get blocks as long as their
// window allows, so that long requests come together about as often as by chance.
const (
	rarestInABlock     = 4
	mostRarestInABlock = 40
	blocksInAWindow    = 4
)

// A Dealer gives each request of a level its class. Each block of requests holds the shares
// exactly, in an order that follows from the seed. It is safe for concurrent use.
type Dealer struct {
	mu     sync.Mutex
	shares []float64
	size   int
	random *rand.Rand
	// block holds the classes that are yet to be dealt, and planned and dealt count each class's requests.
	block          []int
	planned, dealt []int
}

// NewDealer takes shares that add up to 1, and the random arrivals that a window may hold, or 0 for any other load.
func NewDealer(shares []float64, seed int, randomArrivals float64) *Dealer {
	rarest := float64(rarestInABlock)
	if randomArrivals > 0 {
		fitting := math.Floor(randomArrivals * slices.Min(shares) / blocksInAWindow)
		rarest = min(max(1, fitting), mostRarestInABlock)
	}
	return &Dealer{
		shares:  shares,
		size:    int(math.Round(rarest / slices.Min(shares))),
		random:  seeded(seed, " classes"),
		planned: make([]int, len(shares)),
		dealt:   make([]int, len(shares)),
	}
}

// Next returns the next request's class, and its index among that class's.
func (d *Dealer) Next() (class, index int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.block) == 0 {
		for range d.size {
			d.block = append(d.block, addToNeediest(d.planned, d.shares))
		}
		d.random.Shuffle(d.size, func(i, j int) { d.block[i], d.block[j] = d.block[j], d.block[i] })
	}
	class = d.block[0]
	d.block = d.block[1:]
	index = d.dealt[class]
	d.dealt[class]++
	return class, index
}

// Apportion gives each class one person, and the rest as near to the shares as whole people allow.
func Apportion(people int, shares []float64) []int {
	counts := slices.Repeat([]int{1}, len(shares))
	for range people - len(shares) {
		addToNeediest(counts, shares)
	}
	return counts
}

// addToNeediest is a step of Sainte-Laguë's method, which favours neither large shares nor small ones.
func addToNeediest(counts []int, shares []float64) (neediest int) {
	need := func(class int) float64 { return shares[class] / (float64(counts[class]) + 0.5) }
	for class := range counts {
		if need(class) > need(neediest) {
			neediest = class
		}
	}
	counts[neediest]++
	return neediest
}
