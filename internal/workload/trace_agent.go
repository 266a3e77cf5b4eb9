package workload

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"infercard/internal/dataset"
)

// isAgentTrace knows weka's format, in which a record is one agent's whole conversation.
func isAgentTrace(row dataset.Row) bool { return has(row, "requests") && has(row, "block_size") }

func (t *Trace) addAgent(row dataset.Row) error {
	blockTokens, err := readTokens(row, "block_size")
	if err != nil {
		return err
	}
	if t.blockTokens > 0 && t.blockTokens != int(blockTokens) {
		return fmt.Errorf("its block_size is %d, and an earlier one is %d; keep one size", blockTokens, t.blockTokens)
	}
	t.blockTokens = int(blockTokens)

	format := traceFormat{input: "in", output: "out", blockTokens: t.blockTokens}
	reader := agentReader{format: format, numbers: blockNumbers{}}
	turns, err := reader.readTurns(row, 0)
	if err != nil {
		return err
	}
	if len(turns) == 0 {
		return errors.New("holds no request of its own; remove it")
	}
	t.agents = append(t.agents, turns)
	slices.SortStableFunc(reader.requests, byTime)
	t.addToTotals(reader.requests)
	return nil
}

type agentReader struct {
	format  traceFormat
	numbers blockNumbers
	// requests holds the sub-agents' too, with times from the agent's start.
	requests []traceRow
}

// readTurns reads an agent or a sub-agent, whose own times count from start.
func (r *agentReader) readTurns(agent dataset.Row, start time.Duration) (turns []PlannedTurn, err error) {
	value, _ := agent.Value("requests")
	entries, _ := decoded(value).([]any)
	var lastEnd time.Duration
	var early []subAgent
	for i, item := range entries {
		object, _ := item.(map[string]any)
		entry := dataset.Row{Fields: object}
		at := secondsIn(entry, "t")
		pause := at - lastEnd
		if cell(entry, "think_time") != "" {
			pause = secondsIn(entry, "think_time")
		}
		pause = min(max(0, pause), longestRecordedPause)

		if has(entry, "requests") {
			sub, err := r.readTurns(entry, start+at)
			if err != nil {
				return nil, fmt.Errorf("sub-agent at entry %d: %w", i+1, err)
			}
			switch {
			case len(sub) == 0:
			case len(turns) == 0:
				early = append(early, sub)
			default:
				sub[0].Pause = pause
				parent := &turns[len(turns)-1]
				parent.subAgents = append(parent.subAgents, sub)
			}
			continue
		}

		request, ids, err := readTraced(entry, r.format)
		if err != nil {
			return nil, fmt.Errorf("request %d: %w", i+1, err)
		}
		request.blocks = r.numbers.of(ids)
		request.at = start + at
		request.output = max(1, request.output)
		r.requests = append(r.requests, request)
		turn := request.request()
		turn.Pause = pause
		turn.subAgents, early = early, nil
		turns = append(turns, turn)
		lastEnd = at + secondsIn(entry, "api_time")
	}
	return turns, nil
}

// secondsIn is 0 for a time that is missing, as some are in the public traces.
func secondsIn(entry dataset.Row, column string) time.Duration {
	seconds, _ := strconv.ParseFloat(cell(entry, column), 64)
	return time.Duration(min(seconds, latestSecond) * float64(time.Second))
}
