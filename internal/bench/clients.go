package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A client is a load generator. Its command runs in an empty folder, in a shell that has the
// variables of trial.environment.
type client struct {
	name, command string
	// imports is the report that `infercard import` reads.
	imports string
}

var clients = []client{
	{name: "floor", command: `"$BENCH" floor $URL $USERS`},
	{name: "infercard", command: steadyCommand},
	{name: "infercard-burst", command: infercardCommand + ` --start burst --requests $REQUESTS`},
	{name: "infercard-mix", command: mixCommand},
	{name: "vllm", command: vllmCommand, imports: "report.json"},
	{name: "genai-bench", command: genaiBenchCommand, imports: "report"},
	{name: "aiperf", command: aiperfCommand, imports: "report/profile_export_aiperf.json"},
	{name: "guidellm", command: guidellmCommand, imports: "report.json"},
}

const infercardCommand = `"$INFERCARD" collect --url $URL --results runs --profile chat-$IN-$OUT --users $USERS`

const steadyCommand = infercardCommand + ` --duration 10s`

// mixCommand's classes have the lengths of the others' requests, so that only the mixing costs more.
const mixCommand = `"$INFERCARD" collect --config /dev/stdin --results runs --users $USERS --duration 10s <<END
attach.$MODEL = { url = "$URL", profiles = ["day"] }
profile.day.mix = { chat = 4, digest = 1 }
profile.chat = { input = $IN, output = $OUT, headers = { X-Tenant = "first" } }
profile.digest = { input = $IN, output = $OUT, body = { priority = 5 } }
END`

const vllmCommand = `vllm bench serve \
	--backend openai --base-url $URL --model $MODEL --tokenizer "$TOKENIZER" \
	--dataset-name random --random-input-len $IN --random-output-len $OUT --ignore-eos \
	--max-concurrency $USERS --num-prompts $REQUESTS \
	--save-result --result-filename report.json`

const genaiBenchCommand = `genai-bench benchmark \
	--api-backend vllm --api-base $URL --api-key none --api-model-name $MODEL --model-tokenizer "$TOKENIZER" \
	--task text-to-text --traffic-scenario "D($IN,$OUT)" \
	--num-concurrency $USERS --max-time-per-run 1 --max-requests-per-run $REQUESTS \
	--experiment-folder-name report`

const aiperfCommand = `aiperf profile \
	--model $MODEL --url $URL --endpoint-type chat --streaming --tokenizer "$TOKENIZER" \
	--isl $IN --osl $OUT --extra-inputs ignore_eos:true \
	--concurrency $USERS --request-count $REQUESTS \
	--use-server-token-count --no-gpu-telemetry --no-server-metrics --ui none --artifact-dir report`

const guidellmCommand = `guidellm run \
	--backend kind=openai_http,target=$URL,model=$MODEL \
	--profile kind=concurrent,streams=$USERS --constraint kind=max_requests,count=$REQUESTS \
	--tokenizer "kind=huggingface_auto,model=$TOKENIZER" \
	--data kind=synthetic_text,prompt_tokens=$IN,output_tokens=$OUT \
	--output kind=json,path=report.json`

// A report is what a client says that it measured, in the columns of levels.parquet.
type report struct {
	timing
	Failed        int      `json:"failed"`
	Warnings      []string `json:"warnings"`
	StartedAt     string   `json:"started_at"`
	WindowStartUS *int64   `json:"window_start_us"`
	WindowEndUS   int64    `json:"window_end_us"`
}

// window returns the Unix times, in microseconds, between which the report counts requests.
func (r report) window() (from, to int64) {
	zero, err := time.Parse(time.RFC3339, r.StartedAt)
	if err != nil || r.WindowStartUS == nil {
		return 0, math.MaxInt64
	}
	return zero.UnixMicro() + *r.WindowStartUS, zero.UnixMicro() + r.WindowEndUS
}

func (t trial) readReport() (r report, err error) {
	if text, err := os.ReadFile(filepath.Join(t.dir, "floor.json")); err == nil {
		err = json.Unmarshal(text, &r)
		return r, err
	}
	infercard := func(arguments string) ([]byte, error) {
		command := exec.Command(t.infercard, strings.Fields(arguments+" --results runs")...)
		command.Dir = t.dir
		command.Stderr = t.log
		return command.Output()
	}
	if t.client.imports != "" {
		if _, err := infercard("import --model " + model + " " + t.client.imports); err != nil {
			return r, fmt.Errorf("importing its report: %w", err)
		}
	}
	text, err := infercard("show --json " + model)
	if err != nil {
		return r, fmt.Errorf("reading its run: %w", err)
	}
	var card struct{ Profiles []struct{ Levels []report } }
	if err := json.Unmarshal(text, &card); err != nil {
		return r, err
	}
	if len(card.Profiles) != 1 || len(card.Profiles[0].Levels) != 1 {
		return r, fmt.Errorf("its run has %d profiles, and must have one of one level", len(card.Profiles))
	}
	return card.Profiles[0].Levels[0], nil
}
