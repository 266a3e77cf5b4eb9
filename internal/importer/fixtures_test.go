package importer

import "fmt"

// vllmReport is one line of vllm bench serve's results. Any more keys start with a comma.
func vllmReport(model string, users, promptTokens int, moreKeys string) string {
	const fixed = `"backend":"openai-chat","date":"20260102-030405","duration":2,"request_rate":"inf"`
	const figures = `"completed":2,"num_prompts":3,"total_output_tokens":6,"p99_ttft_ms":7`
	load := fmt.Sprintf(`"max_concurrency":%d,"total_input_tokens":%d`, users, 2*promptTokens)
	return fmt.Sprintf(`{"model_id":%q,%s,%s,%s%s}`+"\n", model, fixed, load, figures, moreKeys)
}

const aiperfPhases = `{
	"request_count": {"avg": 4},
	"error_request_count": {"avg": 1},
	"time_to_first_token": {"unit": "sec", "p99": 0.5},
	"inter_token_latency": {"unit": "ms", "p50": 9},
	"input_config": {
		"models": {"items": [{"name": "m"}]},
		"endpoint": {"type": "chat"},
		"datasets": [{"prompts": {"isl": {"mean": 32}, "osl": {"mean": 16}}}],
		"phases": [
			{"kind": "warmup", "concurrency": 1},
			{"kind": "profiling", "type": "concurrency", "concurrency": 2}
		]
	}
}`

const genAIEmbedding = `{
	"_time_unit": "ms",
	"aggregated_metrics": {
		"scenario": "E(8)",
		"num_concurrency": 1,
		"batch_size": 4,
		"run_duration": 1,
		"requests_per_second": 5,
		"mean_output_throughput_tokens_per_s": 0,
		"stats": {"ttft": {"p50": 30}, "e2e_latency": {"p50": 30}}
	}
}`

const guideLLMOne = `{"benchmarks": [{
	"config": {
		"backend": {"model": "m"},
		"strategy": {"type_": "concurrent", "streams": 8, "rampup_duration": 5}
	},
	"metrics": {
		"requests_per_second": {"successful": {"mean": 2}},
		"time_to_first_token_ms": {"successful": {"mean": 0}},
		"inter_token_latency_ms": {"successful": {"median": 4}},
		"time_per_output_token_ms": {"successful": {"median": 6}}
	}
}]}`

const lmEvalGroup = `{
	"model_name": "/home/ann/m",
	"lm_eval_version": "0.4.9.1",
	"config": {"model_args": "api_key=hunter22,base_url=http://inside:1"},
	"samples": {"gpqa": [{"doc": "a private NaN question"}]},
	"configs": {},
	"group_subtasks": {"mmlu_pro": ["mmlu_pro_law", "mmlu_pro_art"], "mmlu_pro_art": []},
	"n-samples": {
		"mmlu_pro_law": {"original": 9, "effective": 2},
		"mmlu_pro_art": {"original": 7, "effective": 2}
	},
	"results": {
		"mmlu_pro": {"exact_match,custom-extract": 0.75, "exact_match_stderr,custom-extract": NaN},
		"wikitext": {"word_perplexity,none": 12},
		"mmlu_pro_law": {"exact_match,custom-extract": 0.5, "exact_match_stderr,custom-extract": "N/A"},
		"mmlu_pro_art": {"exact_match,custom-extract": 1}
	}
}`

const levelsTable = "profile,users,ttft_p99_ms,output_tok_s\nchat-128-128,4,61.5,1625\n"

// spreadsheetExport has a byte order mark, a title, semicolons and Windows line ends.
const spreadsheetExport = "\ufeffMy sweep\r\n\r\nProfile;Users;TTFT p99 ms;Watts\r\nchat-128-128;4;61.5;\r\n"

const scoresWithSecrets = "model,task,score,launch_command\n" +
	"m,GPQA\u00a0Diamond,49.5%,serve /home/ann/m --api-key hunter22 http://inside\n"
