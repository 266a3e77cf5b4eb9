package collect

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/badinput"
	"infercard/internal/check"
	"infercard/internal/plan"
	"infercard/internal/redact"
	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/sim/simtest"
)

// A cluster is a router, pods at 10.0.0.1 and up, and the names that resolve to them. All of it is in memory.
type cluster struct {
	*fixture
	pods  []atomic.Pointer[sim.Server]
	hosts map[string]*simtest.Server
	names sync.Map
	// route gives the pod for the router's nth request.
	route func(n int) int
}

func newPod() *sim.Server {
	return sim.New(sim.Config{TTFT: 50 * ms, ITL: 30 * ms, Slots: 2, KVTokens: 4096})
}

func newCluster(t *testing.T, pods int) *cluster {
	c := &cluster{pods: make([]atomic.Pointer[sim.Server], pods), hosts: map[string]*simtest.Server{}}
	c.route = func(n int) int { return n % pods }
	var turn atomic.Int64
	c.fixture = newFixture(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pod := 0
		if r.Method == http.MethodPost {
			pod = c.route(int(turn.Add(1)))
		}
		c.pods[pod].Load().ServeHTTP(w, r)
	}))
	c.env[DefaultKeyEnv] = "the-key-of-the-router"
	c.hosts["127.0.0.1"] = c.server
	var ips []string
	for i := range pods {
		c.pods[i].Store(newPod())
		ips = append(ips, fmt.Sprintf("10.0.0.%d", i+1))
		c.serve(ips[i], func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "" {
				t.Error("the router's key went to a pod")
			}
			c.pods[i].Load().ServeHTTP(w, r)
		})
	}
	c.name("pods", ips...)
	c.options.Lookup = func(_ context.Context, _, host string) ([]netip.Addr, error) { return c.resolve(host), nil }
	c.options.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		host, _, _ := net.SplitHostPort(address)
		return c.hosts[c.resolve(host)[0].String()].Dial(ctx, network, address)
	}
	return c
}

func (c *cluster) serve(ip string, handler http.HandlerFunc) {
	c.hosts[ip] = simtest.Serve(c.t, handler)
}

func (c *cluster) name(host string, ips ...string) { c.names.Store(host, ips) }

func (c *cluster) resolve(host string) (addresses []netip.Addr) {
	ips, _ := c.names.LoadOrStore(host, []string{host})
	for _, ip := range ips.([]string) {
		addresses = append(addresses, netip.MustParseAddr(ip))
	}
	return addresses
}

const (
	routedLoad  = `profiles = "chat-32-16"; slo = { ttft_p99 = "500ms" }; duration = "10s"`
	everyPod    = `metrics = "pods:8000"`
	oneUserOnly = `profiles = "chat-32-16"; users = 1; duration = "4s"`
)

func TestReplicasAddUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, 4)
		outcome := c.try(t.Context(), routedLoad, everyPod, "users = [4, 32]")
		if outcome.Err != nil {
			t.Fatal(outcome.Err)
		}
		got := cardOf(read(t, outcome.Dir))
		p := got.Explained[0]
		if *got.Run.Replicas != 4 || *got.Run.Slots != 8 || *got.Run.KVCacheTokens != 4*4096 || *p.MemoryLimit != 4*85 {
			t.Errorf("got %s, with the memory limit %d", results.MarshalRow(got.Run), *p.MemoryLimit)
		}
		isQueueingAlone := p.Answer.Cause == "queueing" && len(p.Findings) == 1
		if !isQueueingAlone || !strings.Contains(p.Findings[0].Text, "all 8 slots") {
			t.Errorf("got %+v", p.Diagnosis)
		}
		heavy := p.Levels[1]
		if *heavy.RunningMax != 8 || *heavy.WaitingMax != 24 || *heavy.KVUseMax > 2*48.0/4096 {
			t.Errorf("got %s", results.MarshalRow(heavy.Readings))
		}
		if table := p.ByReplica(); len(table.Rows) != 4 || math.Abs(*heavy.ByReplica[3].Share-0.25) > 0.02 {
			t.Errorf("got %+v", table)
		}
		report := check.Run(t.Context(), outcome.Dir, check.Graders{}, redact.New(""))
		if len(report.Problems) > 1 { // the one is that it is simulated
			t.Errorf("check found %v", report.Problems)
		}
	})
}

func TestASkewedRouterSetsTheCapacity(t *testing.T) {
	const mix = `profiles = "day"; slo = { ttft_p99 = "500ms" }; users = [1, 8]; duration = "20s"
		[profile.day]; mix = { chat-32-16 = 1, chat-64-16 = 1 }`
	for _, load := range []string{routedLoad + "; users = [1, 8]", routedLoad, mix} {
		for _, route := range [][]int{{0}, {0, 0, 1, 0, 0, 2, 0, 0, 3}} {
			synctest.Test(t, func(t *testing.T) {
				c := newCluster(t, 4)
				c.route = func(n int) int { return route[n%len(route)] }
				p := c.collect(everyPod, load).Explained[0]
				if p.Answer.Cause != "uneven-replicas" || !strings.Contains(p.Findings[0].Text, "replica 1 had") {
					t.Errorf("%s, routed %v: got %+v", load, route, p.Diagnosis)
				}
			})
		}
	}
}

func TestEachReplicaCountsOnce(t *testing.T) {
	for metrics, want := range map[string]int{
		`"pods"`:                                  2,
		`"dual-stack"`:                            2,
		`["10.0.0.1", "10.0.0.2", "pods"]`:        2,
		`["10.0.0.1", "10.0.0.2", "[fd00::2]"]`:   2,
		`["one.ingress", "two.ingress"]`:          2,
		`"balancer-of-one"`:                       1,
		`["10.0.0.1", "http://10.0.0.1/metrics"]`: 1,
	} {
		synctest.Test(t, func(t *testing.T) {
			c := newCluster(t, 2)
			c.serve("fd00::2", c.pods[1].Load().ServeHTTP)
			c.name("dual-stack", "fd00::2", "10.0.0.2", "fd00::1", "10.0.0.1")
			c.serve("10.0.1.1", c.pods[0].Load().ServeHTTP)
			c.name("balancer-of-one", "10.0.0.1", "10.0.1.1")
			c.serve("10.0.2.1", func(w http.ResponseWriter, r *http.Request) {
				pod := map[string]int{"one.ingress": 0, "two.ingress": 1}[r.Host]
				c.pods[pod].Load().ServeHTTP(w, r)
			})
			c.name("one.ingress", "10.0.2.1")
			c.name("two.ingress", "10.0.2.1")
			run := c.collect(oneUserOnly, "metrics = "+metrics).Run
			if run.ReplicaCount() != want || *run.Slots != 2*want || want == 1 && run.Replicas != nil {
				t.Errorf("%s: got %s", metrics, results.MarshalRow(run.Setup))
			}
		})
	}
}

func TestALoadBalancersPageIsRefused(t *testing.T) {
	for seed := range uint64(60) {
		synctest.Test(t, func(t *testing.T) {
			c := newCluster(t, 2+int(seed%3))
			for i, ip := range []string{"10.0.1.1", "10.0.1.2"} {
				// Addresses are read at once, so a generator that they shared would be drawn from in any order.
				random := rand.New(rand.NewPCG(seed, uint64(i)))
				c.serve(ip, func(w http.ResponseWriter, r *http.Request) {
					c.pods[random.IntN(len(c.pods))].Load().ServeHTTP(w, r)
				})
			}
			c.name("balancer", "10.0.1.1", "10.0.1.2")
			err := c.try(t.Context(), oneUserOnly, `metrics = "balancer"`).Err
			if err == nil || !strings.Contains(err.Error(), "as a load balancer does") {
				t.Errorf("seed %d: got %v", seed, err)
			}
		})
	}
}

func TestOneReplicaLeftOutOfEightShows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, 8)
		c.name("pods", "10.0.0.1", "10.0.0.2", "10.0.0.3", "10.0.0.4", "10.0.0.5", "10.0.0.6", "10.0.0.7")
		p := c.collect(routedLoad, everyPod, "users = 8").Explained[0]
		hasFigures := p.Levels[0].RunningMean != nil || p.MemoryLimit != nil || len(p.ByReplica().Rows) > 0
		if hasFigures || !strings.Contains(p.Answer.Advice, "every replica's page") {
			t.Errorf("got %s and %+v", results.MarshalRow(p.Levels[0].Readings), p.Answer)
		}
		if !slices.Contains(p.Levels[0].Warnings, "missing-replica") || p.Best.Points()[0].Unranked == "" {
			t.Errorf("it ranks, with %v", p.Levels[0].Warnings)
		}
	})
}

func TestChangingReplicasStopTheRun(t *testing.T) {
	for want, change := range map[string]func(*cluster){
		"counters of replica 2 fell": func(c *cluster) { c.pods[1].Store(newPod()) },
		"at 10.0.0.2":                func(c *cluster) { c.hosts["10.0.0.2"].Kill() },
		"for 2 in place of 3":        func(c *cluster) { c.name("pods", "10.0.0.1", "10.0.0.3") },
	} {
		synctest.Test(t, func(t *testing.T) {
			c := newCluster(t, 3)
			var once sync.Once
			c.onLine = func(line string) {
				if strings.Contains(line, "1 user") {
					once.Do(func() { time.AfterFunc(5*time.Second, func() { change(c) }) })
				}
			}
			first := c.try(t.Context(), routedLoad, everyPod, "users = [1, 4]")
			if !errors.Is(first.Err, errReplicasChanged) || !c.said(want) || len(read(t, first.Dir).Levels) != 1 {
				t.Fatalf("%s: got %v", want, first.Err)
			}
			stored := string(results.MarshalRow(read(t, first.Dir).Run))
			if strings.Contains(stored, "10.0.0") || strings.Contains(stored, "pods") {
				t.Errorf("an address is stored: %s", stored)
			}
			c.hosts["10.0.0.2"].Kill()
			c.hosts["10.0.0.2"].Start(c.pods[1].Load())
			second := c.try(t.Context(), routedLoad, everyPod, "users = [1, 4]")
			isSameSetup := len(c.resolve("pods")) == 3
			if second.Err != nil || (second.Dir == first.Dir) != isSameSetup {
				t.Errorf("%s: went on in %s after %s: %v", want, second.Dir, first.Dir, second.Err)
			}
		})
	}
}

func TestAMissedReadingGivesNoSum(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, 2)
		var reads atomic.Int64
		c.serve("10.0.0.2", func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/metrics" && reads.Add(1)%3 == 0 {
				http.Error(w, "busy", http.StatusInternalServerError)
				return
			}
			c.pods[1].Load().ServeHTTP(w, r)
		})
		level := c.collect(routedLoad, everyPod, "users = 16").Explained[0].Levels[0]
		if math.Abs(*level.RunningMean-4) > 0.2 {
			t.Errorf("got %s", results.MarshalRow(level.Readings))
		}
	})
}

func TestPrimingIsNotAnotherClientsWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const talk = `profiles = "talk"; [profile.talk]; first_input = 200; input = 20; output = 4; turns = 8
			pause = "10s"; users = 20; duration = "10s"`
		level := newCluster(t, 2).collect(everyPod, talk).Explained[0].Levels[0]
		if *level.MetricsCoverage != 1 {
			t.Errorf("the coverage is %v", *level.MetricsCoverage)
		}
	})
}

func TestADryRunKnowsTheReplicas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, 2)
		c.collect(oneUserOnly, everyPod)
		for metrics, want := range map[string]bool{everyPod: true, "": false, `metrics = ["a", "b", "c"]`: false} {
			path := filepath.Join(t.TempDir(), "infercard.toml")
			settings := strings.ReplaceAll(oneUserOnly, "; ", "\n") + "\n" + metrics
			write(t, path, "[attach.server]\nurl = \""+simtest.URL+"\"\n"+settings)
			p, err := plan.Read(path, nil)
			if err != nil {
				t.Fatal(err)
			}
			if forecasts, _ := Foresee(t.Context(), p.Pairs, c.options); forecasts[0].Finished != want {
				t.Errorf("with %q: finished is %v", metrics, !want)
			}
		}
	})
}

// node is a dcgm-exporter whose GPUs draw 100 W each, and which collects at its own times.
func node(name string, gpus int, every time.Duration) http.HandlerFunc {
	began := time.Now()
	return func(w http.ResponseWriter, _ *http.Request) {
		collected := time.Since(began).Truncate(every)
		for i := range gpus {
			labels := fmt.Sprintf(`{gpu="%d",UUID="%s-%[1]d",modelName="H100"}`, i, name)
			fmt.Fprintf(w, "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION%s %d\n", labels, 100*collected.Milliseconds())
			fmt.Fprintf(w, "DCGM_FI_DEV_FB_USED%s 9000\nDCGM_FI_DEV_GPU_UTIL%[1]s %d\n", labels, 30*gpus)
		}
	}
}

func TestTheGPUsAreThoseOfAllReplicas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, 3)
		shared := node("a", 2, time.Second)
		c.serve("10.0.1.1", shared)
		c.serve("10.0.1.2", shared)
		c.serve("10.0.1.3", node("b", 1, 1500*ms))
		c.serve("10.0.1.4", node("c", 1, time.Hour))
		load := routedLoad + "; users = 3; " + everyPod

		got := c.collect(load, `dcgm = ["10.0.1.1", "10.0.1.2", "10.0.1.3"]`)
		level := got.Explained[0].Levels[0]
		if *got.Run.GPUCount != 3 || math.Abs(*level.Watts-300) > 10 || math.Abs(*level.GPUUtilMean-0.5) > 1e-9 {
			t.Errorf("got %d GPUs and %s", *got.Run.GPUCount, results.MarshalRow(level.Readings))
		}
		c.options.Results = t.TempDir()
		if level := c.collect(load, `dcgm = ["10.0.1.1", "10.0.1.4"]`).Explained[0].Levels[0]; level.Watts != nil {
			t.Errorf("a silent exporter left %v W", *level.Watts)
		}
		if got := c.collect(load, `dcgm = "10.0.1.3"`); got.Run.GPUCount != nil || !c.said("too few for 3 replicas") {
			t.Errorf("one node's GPUs were taken for all: %s", c.output())
		}
		if err := c.try(t.Context(), load, `gpu = "H100"; price = 2`).Err; !badinput.Is(err) {
			t.Errorf("one GPU for three replicas: got %v", err)
		}
	})
}

func TestAReplicaOfAnotherModelIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, 3)
		c.pods[2].Store(sim.New(sim.Config{Model: "other", TTFT: 50 * ms, ITL: 30 * ms}))
		c.route = func(n int) int { return n % 2 }
		err := c.try(t.Context(), `metrics = "http://pods:8000"; profiles = "p-20-4"; users = 2; duration = "2s"`).Err
		if err == nil || !strings.Contains(err.Error(), "replica 3 serves other") {
			t.Error(err)
		}
	})
}
