package render_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"infercard/internal/results"
)

// Everything here is made up. It only has the size and the shape of real runs.
var (
	fixtureModels = []struct {
		name     string
		billions float64
	}{
		{"Qwen/Qwen3-8B", 8}, {"meta-llama/Llama-3.1-8B-Instruct", 8.1}, {"google/gemma-3-12b-it", 12}, {"microsoft/phi-4", 14},
		{"mistralai/Mistral-Small-3.2-24B-Instruct-2506", 24}, {"Qwen/Qwen3-32B", 32}, {"Qwen/Qwen3-4B", 4}, {"meta-llama/Llama-3.2-3B-Instruct", 3},
		{"allenai/OLMo-2-1124-13B-Instruct", 13}, {"google/gemma-3-27b-it", 27}, {"Qwen/Qwen3-14B", 14.8},
	}
	fixtureGPUs = []struct {
		name         string
		speed, price float64
	}{{"H100-80GB", 1, 6.57}, {"A100-80GB", 0.55, 2.7}, {"L40S", 0.35, 1.1}, {"H200", 1.3, 7.9}, {"MI300X", 1.1, 0}, {"B200", 2, 11}, {"RTX 5090", 0.5, 0}}
	fixtureProfiles = []struct {
		name          string
		input, output int
	}{{"balanced", 2048, 2048}, {"chat", 128, 128}, {"decode", 128, 1024}, {"prefill", 4096, 128}, {"rag", 8192, 512}}
	fixtureTasks = []struct {
		name      string
		questions int
	}{{"gsm8k", 1319}, {"mmlu_pro", 12032}, {"ifeval", 541}, {"gpqa", 198}, {"math500", 500}, {"arc", 1172}}
)

// fixtureID names the i-th run of addRuns.
func fixtureID(i int) string { return fmt.Sprintf("run-%04d", i) }

// addRuns stores n seeded runs of five profiles and six tasks, newest first. Every tenth repeats the
// setup before it, and every seventh has no scores. Run 4 has partial scores, and run 5 is unfinished.
func addRuns(tb testing.TB, resultsDir string, n int) {
	tb.Helper()
	for i := range n {
		stored := fixtureRun(i)
		dir := filepath.Join(resultsDir, stored.Run.RunID)
		storeRows(tb, dir, results.RunFile, []results.Run{stored.Run})
		storeRows(tb, dir, results.LevelsFile, stored.Levels)
		storeRows(tb, dir, results.ScoresFile, stored.Scores)
	}
}

func storeRows[Row any](tb testing.TB, dir, name string, rows []Row) {
	tb.Helper()
	data, err := results.Encode(rows)
	if err == nil {
		err = os.MkdirAll(dir, 0o755)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name), data, 0o644)
	}
	if err != nil {
		tb.Fatal(err)
	}
}

func fixtureRun(i int) results.Stored {
	random := rand.New(rand.NewPCG(uint64(i), 1))
	setup := i - (i+1)/10
	model, gpu := fixtureModels[setup%len(fixtureModels)], fixtureGPUs[setup%len(fixtureGPUs)]
	precision, count := setup%3, []int{1, 2, 1, 4, 8}[setup%5]
	started := time.Date(2026, 9, 24, 12, 0, 0, 0, time.UTC).Add(-time.Duration(i) * 7 * time.Hour)
	run := results.Run{
		RunID: fixtureID(i), Status: results.Complete, Source: results.Measured, StartedAt: started.Format("2006-01-02T15:04:05.000Z"),
		Setup: results.Setup{
			Model: model.name, Revision: "b968826d9c46", Precision: []string{"bf16", "fp8", "awq"}[precision], Hardware: fmt.Sprintf("%d× %s", count, gpu.name),
			GPUCount: &count, Engine: []string{"vllm", "sglang"}[setup%2], MaxLen: new(16384), Thinking: new(false), TP: &count,
		},
		EngineVersion: "0.30.0", GPU: gpu.name, Driver: "580.173.02", CUDA: "13.0", KVCacheTokens: new(377024 * count), Machine: "rented",
		LaunchCommand: fmt.Sprintf("vllm serve %s --max-model-len 16384 --gpu-memory-utilization 0.9 --tensor-parallel-size %d", model.name, count),
	}
	if gpu.price > 0 {
		run.PricePerHour, run.Spot, run.PriceDate = new(gpu.price*float64(count)), new(setup%4 == 0), started.Format(time.DateOnly)
	}
	if i == 5 {
		run.Status = results.Unfinished
	}
	stored := results.Stored{Run: run}
	speed := gpu.speed * math.Pow(float64(count), 0.75) * math.Pow(8/model.billions, 0.8) * (1 + 0.3*float64(precision)) * (0.9 + 0.2*random.Float64())
	window := results.Window{WarmupS: new(10.0), DurationS: new(60.0)}
	for _, p := range fixtureProfiles {
		protocol := results.Protocol{Endpoint: "chat", Input: strconv.Itoa(p.input), Output: strconv.Itoa(p.output), Arrivals: results.Closed, Start: results.Steady}
		stored.Run.SetProfile(results.ProfileNote{Name: p.name, Protocol: protocol, Window: window, Status: run.Status})
		for k, users := range []int{1, 4, 16, 32, 32, 48, 64, 64, 128, 256, 512} {
			level := results.Level{RunID: run.RunID, LevelID: fmt.Sprint(p.name, "-", k), Profile: p.name, Users: &users, Repeat: 1, Protocol: protocol, Window: window}
			if k > 0 && *stored.Levels[len(stored.Levels)-1].Users == users {
				level.Repeat++
			}
			level.Figures = fixtureFigures(float64(users), float64(p.input), float64(p.output), speed*(0.99+0.02*random.Float64()), float64(count))
			stored.Levels = append(stored.Levels, level)
		}
	}
	if i%7 != 6 {
		stored.Scores = fixtureScores(run.RunID, 0.45+0.1*math.Log(model.billions)-0.015*float64(precision), i == 4, random)
	}
	return stored
}

func fixtureFigures(users, input, output, speed, gpus float64) results.Figures {
	spread := func(median, tail float64) results.Latency {
		return results.Latency{P50: &median, Mean: &median, P90: new(median * (1 + tail/2)), P95: new(median * (1 + tail*0.7)), P99: new(median * (1 + tail))}
	}
	ttft := (10 + input/50*(1+users*0.6)) / speed
	itl := 2 + (5+users*(0.03+(input+output)/30000))/speed
	e2e := ttft + itl*output
	requestS := 1000 * users / e2e
	return results.Figures{
		Requests: new(int(300 + 60*requestS)), Failed: new(0), TTFT: spread(ttft, 0.6), ITL: spread(itl, 0.3), TPOT: spread(itl, 0.1), E2E: spread(e2e, 0.05),
		OutputTokS: new(requestS * output), InputTokS: new(requestS * input), RequestS: &requestS, InFlightMean: &users, InputTokensMean: &input, OutputTokensMean: &output,
		Watts: new(gpus * (420 + 270*users/(users+30))), GPUUtilMean: new(0.97), GPUMemoryMiBMax: new(73000.0), RunningMean: &users, RunningMax: &users,
		WaitingMean: new(0.0), WaitingMax: new(0.0), KVUseMean: new(users / 700), KVUseMax: new(users / 600), Preemptions: new(0.0),
	}
}

func fixtureScores(runID string, skill float64, partial bool, random *rand.Rand) (scores []results.Score) {
	for t, task := range fixtureTasks {
		verdicts, n, right := bytes.Repeat([]byte("-"), task.questions), task.questions, 0.0
		if partial {
			n = 100
		}
		for q := range n {
			// A question is as hard for every run, so that runs mostly agree.
			if verdicts[q] = '0'; math.Mod(float64(q)*math.Phi, 1)+0.05*random.NormFloat64() < skill+0.1-0.05*float64(t) {
				verdicts[q], right = '1', right+1
			}
		}
		share := right / float64(n)
		scores = append(scores, results.Score{
			RunID: runID, Task: task.name, Metric: "exact_match", Headline: true, Score: &share, Stderr: new(math.Sqrt(share * (1 - share) / float64(n))),
			N: &n, NPlanned: &n, NTotal: &task.questions, Verdicts: string(verdicts),
			TaskProtocol: results.TaskProtocol{Data: "0123456789ab", Prompt: "ba9876543210", Scorer: "exact", ScorerVersion: 1},
		})
	}
	return scores
}
