package plan

import (
	"maps"
	"slices"
)

// A Key is a setting of a plan, for the reference.
type Key struct{ Name, Places, Meaning string }

// Keys lists them by name.
func Keys() (all []Key) {
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		all = append(all, Key{Name: name, Places: keys[name].in.String(), Meaning: meanings[name]})
	}
	return all
}

// meanings gives each key's default in brackets.
var meanings = map[string]string{
	"profiles": "The workloads: `NAME-IN-OUT`, `natural`, `conversation`, `agent`, `calibration`, a scenario, " +
		"or a `[profile.NAME]` (five built-in ones; `chat-128-128` with `--url`)",
	"slo": "Limits on `ttft`, `itl`, `tpot` or `e2e` at `p50`, `p90`, `p95`, `p99` or `mean`. " +
		"It replaces the default whole " +
		"(`{ ttft_p99 = \"2s\", itl_p50 = \"50ms\" }`)",
	"users":         "The numbers of users to measure (a search)",
	"rates":         "Requests a second to offer, in place of `users`",
	"arrivals":      "`poisson` or `constant`, for rates (`poisson`)",
	"max_in_flight": "The most requests that an open loop keeps open",
	"batch":         "Inputs in each embedding request (1)",
	"search":        "Find the highest load within the SLO (on without `users` or `rates`)",
	"thorough":      "Search more finely, with a fuller curve of whole levels (`false`)",
	"repeats":       "Times to measure each level (1)",
	"start":         "`steady` or `burst` (`steady`)",
	"warmup":        "A level's exact warm-up (automatic)",
	"duration":      "A level's exact window (automatic)",
	"requests":      "The size of a burst, never less than its users (5 a user, and at least 50)",
	"endpoint":      "`chat`, `completions` or `embeddings` (`chat`)",
	"timeout":       "The silence that fails a request (`10m`)",
	"seed":          "Seeds prompts, and the sample of `limit` (0)",
	"ignore_eos":    "`false` lets a load's replies end before their length (`true`)",
	"body":          "Fields to add to every request, and a list to `remove`",

	"mix":                 "Profiles to send together, each with its weight: `{ chat = 4, digest = 1 }`",
	"scenario":            "A shape in genai-bench's notation, such as `D(100,100)`",
	"input":               "Prompt tokens: a number or a range. In a conversation, those of each later turn",
	"output":              "Reply tokens, in the same form",
	"shared_prefix":       "Tokens that every prompt of a level starts with",
	"image":               "Generated images in each request",
	"replay":              "A file of your own requests, prompts or conversations",
	"system":              "Tokens that every conversation starts with",
	"first_input":         "Tokens in a conversation's first message (as `input`)",
	"turns":               "Requests in a conversation",
	"pause":               "The mean pause after a reply (`30s` in a conversation)",
	"trace":               "A file or folder of recorded traffic",
	"speeds":              "How many times faster to replay a trace (a search)",
	"window":              "The start and end of a trace's slice (all of it)",
	"conversation_header": "The header for a conversation's id (`X-Session-ID`, and SGLang's two)",

	"tasks":       "Built-in tasks, or paths of task files (none)",
	"limit":       "Questions to ask of each task (all)",
	"samples":     "Replies to each question (1)",
	"concurrency": "Questions open at once (the server's slots up to 256, or 64)",
	"datasets":    "A folder of local copies (download)",
	"sampling": "For tasks: `temperature`, `top_p`, `top_k`, `min_p`, `max_tokens`, `seed`, the penalties, " +
		"`reasoning_effort` (the task's own, or temperature 0 and 4,096 tokens)",
	"thinking": "`true` or `false` (left to the model)",
	"labels":   "Your own words for the setup, such as `{ kv = \"fp8\" }`. They are published",
	"credit":   "Who measures, for a contribution to another's site. It is published. Runs without one are the owner's",
	"publish":  "`false` keeps the pair off the site (`true`)",
	"skip":     "The reason not to run a pair",

	"repo":            "The model's repository on the Hub",
	"revision":        "Its branch, tag or commit",
	"file":            "Local weights, such as a GGUF file. Without `revision`, its SHA-256 stands for one",
	"model":           "The name to send in requests",
	"precision":       "The weights' format. A list makes a pair of each. For a running server, it is a label",
	"max_len":         "The context, in tokens",
	"kv_cache_tokens": "The KV cache's size, for a server that does not report it",
	"tp":              "Tensor-parallel width",
	"pp":              "Pipeline-parallel depth",
	"dp":              "Data-parallel replicas",
	"ep":              "Expert-parallel width",

	"engine":        "An engine's name, or a table of the keys that go in `[engine]` (`vllm`)",
	"name":          "The engine's name",
	"command":       "The program to launch, as a list of words",
	"args":          "Flags to add or replace",
	"env":           "Variables for the launch",
	"port":          "The server's port (a free one)",
	"ready_timeout": "How long a launch may take (`30m`)",
	"url":           "The address of a running server",
	"metrics":       "Its metrics page, where that is apart, or a list of its replicas' pages",
	"dcgm":          "A dcgm-exporter for its GPUs, or a list of them",
	"after_save":    "A command to run whenever work is stored, with `{run_dir}` and `{run_id}`",
	"key_env":       "The variable that holds the server's key (`INFERCARD_API_KEY`)",

	"token_price": "An API's `input`, `cached_input`, `cache_write` and `output`, in USD for 1M tokens",
	"budget":      "The most USD to spend on each API, in all commands since the last `--fresh`",
	"headers":     "Headers for every request. `${NAME}` is a variable's value. They are never stored",

	"partition":  "The Slurm job's partition",
	"gres":       "Its kind of GPU (`gpu`)",
	"time_limit": "Its time limit",
	"sbatch":     "More options for sbatch",
	"setup":      "Shell lines to run first",

	"hardware":   "A name, or a hardware entry to take the price from",
	"models":     "The only models to run there",
	"gpu":        "The GPU's name. A machine with other GPUs is refused",
	"gpus":       "How many there are",
	"devices":    "Their indices, where they are not found",
	"machine":    "The provider and machine type, for the card",
	"price":      "USD an hour, for the whole machine",
	"price_date": "The day on which the price held",
	"spot":       "Whether it is a spot price",
}
