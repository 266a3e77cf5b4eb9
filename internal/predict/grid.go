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
)

// A Grid lets a page predict steady users of any lengths by interpolating, with no model of its own.
type Grid struct {
	// Figures names the limits that it can be judged by: those that the run measured.
	Figures []string `json:"figures"`
	// MaxLen is the most tokens that the server takes, or 0. Longest is the most that a measured request had.
	MaxLen  int     `json:"maxLen"`
	Longest float64 `json:"longest"`
	// Furthest is the longest context, a prompt and half a reply, that the run can speak for. 0 is any.
	Furthest float64 `json:"furthest"`
	// Curves has one for each of GridInputs and then of GridOutputs. One that is out of reach is nil.
	Curves [][]Curve `json:"curves"`
}

// A Curve has a row for each load, from one user to as many as the server was seen to have room for. So its rows
// match those of its neighbours, and none lies past the point where requests queue and waits leap.
//
// A row has the users, and then two numbers for the milliseconds between a user's requests and for each of the
// grid's figures: the value, and how many times that its interval reaches. All are scaled logarithms.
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
		shorterOutput := 0.0
		for i, output := range GridOutputs {
			if g.reaches(shorterInput, shorterOutput) { // some lengths below these need this curve
				curves[i] = m.curve(input, output, g.Figures)
			}
			shorterOutput = output
		}
		g.Curves = append(g.Curves, curves)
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

func (m *Model) curve(input, output float64, figures []string) (curve Curve) {
	room := m.roomFor(input, output)
	if room < 1 {
		return nil
	}
	level := SteadyLevel(input, output)
	for step := range gridLoads {
		users := math.Round(math.Pow(room, float64(step)/(gridLoads-1)))
		level.SetLoad(results.Load{Kind: results.UsersLoad, Amount: users})
		p, _ := m.predictLevel(level, requestsToGrid) // the model serves any fixed lengths
		row := []int{scaled(users), scaled(1000 * users / *p.RequestS), scaled(*p.High.RequestS / *p.RequestS)}
		likeliest, slowest := slo.Latencies(p.Figures), slo.Latencies(p.High)
		for _, name := range figures {
			row = append(row, scaled(likeliest[name]), scaled(slowest[name]/likeliest[name]))
		}
		curve = append(curve, row)
	}
	return curve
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

// GridLengths gives the mean lengths of a workload that a Grid can stand in for: users who never pause, and who send
// generated prompts with nothing in common.
func GridLengths(p results.Protocol) (input, output float64, ok bool) {
	w, canServe := WorkloadOf(results.Level{Protocol: p})
	isGenerated := !strings.Contains(p.PromptSource, ":") // a replay and a trace name their files
	ok = canServe && isGenerated && w.Load.Kind == results.UsersLoad && w.shared == 0
	return math.Round(w.input.mean), math.Round(w.output.mean), ok
}
