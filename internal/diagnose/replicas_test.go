package diagnose

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/results"
)

// A fleet is replicas of equal slots behind a router, in steps of 50 ms.
type fleet struct {
	random *rand.Rand
	// queues hold each request's steps left. The first slots of each run.
	queues [][]int
	slots  int
	sent   int
}

type router func(f *fleet) int

func roundRobin(f *fleet) int { return f.sent % len(f.queues) }
func atRandom(f *fleet) int   { return f.random.IntN(len(f.queues)) }
func sticky(*fleet) int       { return 0 }

// leastConnections gives ties to the first, which at a light load then gets everything.
func leastConnections(f *fleet) int {
	fewest := slices.MinFunc(f.queues, func(a, b []int) int { return len(a) - len(b) })
	return slices.IndexFunc(f.queues, func(q []int) bool { return len(q) == len(fewest) })
}

// skewed gives the first replica three times the weight of each other.
func skewed(f *fleet) int { return max(0, f.random.IntN(len(f.queues)+2)-2) }

func skipsOne(f *fleet) int { return f.sent % (len(f.queues) - 1) }

// routed measures a seeded fleet for 20 or 60 s, with users or arrivals that would fill a share of its slots.
func routed(seed uint64, route router, fill func(*rand.Rand) float64) levelView {
	random := rand.New(rand.NewPCG(seed, 1))
	pick := func(choices ...int) int { return choices[random.IntN(len(choices))] }
	f := fleet{random: random, queues: make([][]int, pick(2, 3, 4, 8)), slots: pick(2, 8, 32)}
	meanSteps, window := pick(10, 40, 100), pick(400, 1200)
	lengthsVary, isOpen := pick(0, 1) == 1, pick(0, 1) == 1
	users := max(1, fill(random)*float64(f.slots*len(f.queues)))
	warmup := 3 * meanSteps

	send := func() {
		steps := meanSteps - 2 + random.IntN(5)
		if lengthsVary {
			steps = 1 + int(random.ExpFloat64()*float64(meanSteps))
		}
		to := route(&f)
		f.queues[to] = append(f.queues[to], steps)
		f.sent++
	}
	running, waiting := make([]float64, len(f.queues)), make([]float64, len(f.queues))
	var ended, sentBefore int
	var nextArrival, inFlight float64
	readings := float64(window / 10)
	for step := range warmup + window {
		for ; isOpen && nextArrival < float64(step); nextArrival += random.ExpFloat64() * float64(meanSteps) / users {
			send()
		}
		for !isOpen && f.sent-ended < int(math.Ceil(users*min(1, float64(step)/float64(meanSteps)))) {
			send()
		}
		if step == warmup {
			sentBefore = f.sent
		}
		for i, queue := range f.queues {
			runs := min(len(queue), f.slots)
			if step >= warmup && step%10 == 0 {
				running[i] += float64(runs) / readings
				waiting[i] += float64(len(queue)-runs) / readings
				inFlight += float64(len(queue)) / readings
			}
			for j := range runs {
				queue[j]--
			}
			f.queues[i] = slices.DeleteFunc(queue, func(left int) bool { return left == 0 })
			ended += len(queue) - len(f.queues[i])
		}
	}
	level := &judge.Level{}
	level.Users, level.Requests, level.InFlightMean = new(int(users)), new(f.sent-sentBefore), &inFlight
	level.WindowStartUS, level.WindowEndUS = new(0), new(window*50_000)
	for i := range f.queues {
		replica := results.Replica{Number: i + 1, RunningMean: &running[i], WaitingMean: &waiting[i]}
		level.ByReplica = append(level.ByReplica, replica)
	}
	return levelView{Level: level}
}

func TestUnevenReplicasOnSeededRouters(t *testing.T) {
	const seeds = 400
	anyLoad := func(r *rand.Rand) float64 { return 0.05 * math.Pow(60, r.Float64()) } // up to 3 times the slots
	nearCapacity := func(r *rand.Rand) float64 { return 0.5 + r.Float64()/2 }
	oneUser := func(*rand.Rand) float64 { return 0 }
	for _, c := range []struct {
		name        string
		route       router
		fill        func(*rand.Rand) float64
		least, most float64
	}{
		{"round robin", roundRobin, anyLoad, 0, 0.01},
		{"random", atRandom, anyLoad, 0, 0.01},
		{"least connections", leastConnections, anyLoad, 0, 0.01},
		{"sticky, with one request in flight", sticky, oneUser, 0, 0.05},
		{"sticky", sticky, nearCapacity, 0.98, 1},
		{"skewed", skewed, nearCapacity, 0.75, 1},
		{"one replica skipped", skipsOne, nearCapacity, 0.92, 1},
	} {
		var raised float64
		for seed := range uint64(seeds) {
			if unevenReplicas(routed(seed, c.route, c.fill)) != "" {
				raised++
			}
		}
		rate := raised / seeds
		t.Logf("%s: %.1f%%", c.name, 100*rate)
		if rate < c.least || rate > c.most {
			t.Errorf("%s: raised in %.1f%%", c.name, 100*rate)
		}
	}
}
