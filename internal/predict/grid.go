package predict

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/results"
	"infercard/internal/slo"
)

// The lengths, in tokens, at which a Grid is worked out.
var (
	GridInputs  = []float64{32, 128, 512, 1024, 2048, 4096, 8192, 16384, 32768}
	GridOutputs = []float64{16, 64, 256, 1024, 3072, 8192}
)

const (
	// GridScale turns a figure's logarithm into a whole number, which is short to write.
	GridScale = 200
	// GridAllowance is the factor by which a capacity's interval grows for having been interpolated.
	GridAllowance = 1.1

	gridLoads      = 10
	mostGridUsers  = 512
	requestsToGrid = 200
	// Random arrivals need more, since their slowest waits come from rare bunches.
	requestsToRateGrid = 500
)

// gridRateShares are the rates of a Curve, as shares of what the server gets through when it is full.
var gridRateShares = []float64{0.01, 0.12, 0.3, 0.5, 0.65, 0.78, 0.9}

// A Grid lets a page predict any lengths by interpolating, with no model of its own.
type Grid struct {
	// Figures names the limits that it can be judged by: those that the run measured.
	Figures []string `json:"figures"`
	// MaxLen is the most tokens that the server takes, or 0. Longest is the most that a measured request had.
	MaxLen  int     `json:"maxLen"`
	Longest float64 `json:"longest"`
	// Furthest is the longest context, a prompt and half a reply, that the run can speak for. 0 is any.
	Furthest float64 `json:"furthest"`
	// Curves are of steady users, and Rates of requests that arrive at random. Each has one for each of GridInputs
	// and then of GridOutputs. One that is out of reach is nil.
	Curves [][]Curve `json:"curves"`
	Rates  [][]Curve `json:"rates"`
}

// A Curve has a row for each load, from a light one to as much as the server was seen to have room for. So its rows
// match those of its neighbours, and none lies past the point where a queue grows without end.
//
// A row has the load, the milliseconds that a request takes, and how many times its throughput the interval reaches.
// Then it has each of the grid's figures, and how many times that its interval reaches. All are scaled logarithms.
type Curve [][]int

// Grid predicts those of the figures that the run measured.
func (m *Model) Grid(figures []string) Grid {
	g := Grid{MaxLen: results.OrZero(m.run.MaxLen), Furthest: m.furthestContext()}
	g.Figures = slices.DeleteFunc(slices.Clone(figures), func(name string) bool { return !m.measured[name+"_ms"] })
	for _, s := range m.samples {
		g.Longest = max(g.Longest, math.Round(s.meanPrompt()+s.output.mean))
	}
	shorterInput := 0.0
	for _, input := range GridInputs {
		curves := make([]Curve, len(GridOutputs))
		rates := make([]Curve, len(GridOutputs))
		shorterOutput := 0.0
		for i, output := range GridOutputs {
			if g.reaches(shorterInput, shorterOutput) { // some lengths below these need this curve
				curves[i], rates[i] = m.curves(input, output, g.Figures)
			}
			shorterOutput = output
		}
		g.Curves = append(g.Curves, curves)
		g.Rates = append(g.Rates, rates)
		shorterInput = input
	}
	return g
}

func (g Grid) reaches(input, output float64) bool {
	fits := g.MaxLen == 0 || input+output < float64(g.MaxLen)
	return fits && (g.Furthest == 0 || input+output/2 < g.Furthest)
}

// SteadyLevel has users who never pause, and requests of fixed lengths.
func SteadyLevel(input, output float64) results.Level {
	return results.Level{Protocol: results.Protocol{
		Endpoint: "chat",
		Input:    strconv.Itoa(int(input)),
		Output:   strconv.Itoa(int(output)),
		Arrivals: results.Closed,
		Start:    results.Steady,
	}}
}

func (m *Model) curves(input, output float64, figures []string) (ofUsers, ofRates Curve) {
	room := m.roomFor(input, output)
	if room < 1 {
		return nil, nil
	}
	level := SteadyLevel(input, output)
	var rateWhenFull float64
	for step := range gridLoads {
		users := math.Round(math.Pow(room, float64(step)/(gridLoads-1)))
		level.SetLoad(results.Load{Kind: results.UsersLoad, Amount: users})
		p, _ := m.predictLevel(level, requestsToGrid) // the model serves any fixed lengths
		ofUsers = append(ofUsers, gridRow(p, 1000*users / *p.RequestS, figures))
		rateWhenFull = *p.RequestS
	}
	level = SteadyLevel(input, output)
	level.Arrivals = results.Poisson
	for _, share := range gridRateShares {
		level.SetLoad(results.Load{Kind: level.LoadKind(), Amount: share * rateWhenFull})
		p, _ := m.predictLevel(level, requestsToRateGrid)
		ofRates = append(ofRates, gridRow(p, *p.E2E.Mean, figures))
	}
	return ofUsers, ofRates
}

func gridRow(p Prediction, requestMS float64, figures []string) []int {
	row := []int{scaled(p.Load().Amount), scaled(requestMS), scaled(*p.High.RequestS / *p.RequestS)}
	likeliest, slowest := slo.Latencies(p.Figures), slo.Latencies(p.High)
	for _, name := range figures {
		row = append(row, scaled(likeliest[name]), scaled(slowest[name]/likeliest[name]))
	}
	return row
}

// roomFor is the most users whose requests all run at once.
func (m *Model) roomFor(input, output float64) float64 {
	e := m.tightest()
	if input+output > e.KVTokens {
		return 0
	}
	held := input + output
	if !e.Reserves { // steady users are part-way through their replies
		const written = 0.6
		held = input + written*output
	}
	return math.Floor(min(e.Slots, e.KVTokens/held, mostGridUsers))
}

func scaled(value float64) int { return int(math.Round(GridScale * math.Log(value))) }

// GridLengths gives the mean lengths of a workload that a Grid can stand in for: single requests, whose generated
// prompts have nothing in common.
func GridLengths(p results.Protocol) (input, output float64, ok bool) {
	w, canServe := WorkloadOf(results.Level{Protocol: p})
	isGenerated := !strings.Contains(p.PromptSource, ":") // a replay and a trace name their files
	isPlain := isGenerated && !p.IsMix() && p.Changes == ""
	ok = canServe && isPlain && w.Load.Kind != results.PeopleLoad && w.shared == 0
	return math.Round(w.input.mean), math.Round(w.output.mean), ok
}
