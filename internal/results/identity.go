package results

import (
	"reflect"
	"slices"
	"strings"
)

// Identity is a row's JSON for making an id or an address of. A column that was added after the
// first release counts only where it is filled, so that adding one moves no page and renames no run.
func Identity(row any) []byte {
	fields := reflect.ValueOf(row)
	columns := slices.DeleteFunc(slices.Clone(columnsOf(fields.Type())), func(c Column) bool {
		_, isFirst := slices.BinarySearch(firstColumns, c.Name)
		return c.Name != "" && !isFirst && fields.FieldByIndex(c.path).IsZero()
	})
	return appendColumns(nil, fields, columns)
}

// firstColumns are those of the first release's runs, levels and scores. The list never changes.
var firstColumns = slices.Sorted(strings.FieldsSeq(`
	model revision precision hardware gpu_count engine settings max_len thinking slots tp pp dp ep run_id
	format_version status error source pair publish started_at engine_version launch_command startup_s
	kv_cache_tokens gpu gpu_name driver cuda machine spot price_per_hour price_date slo profiles git_commit tool
	credit plan_digest checksums endpoint input output prompt_source shared_prefix images arrivals start warmup_s
	duration_s burst_requests level_id profile users rate batch repeat method_version seed salt template_tokens
	goodput_slo window_start_us window_end_us requests failed failures failed_outside failed_from_warmup first_error
	ttft_p50_ms ttft_p90_ms ttft_p95_ms ttft_p99_ms ttft_mean_ms itl_p50_ms itl_p90_ms itl_p95_ms itl_p99_ms
	itl_mean_ms tpot_p50_ms tpot_p90_ms tpot_p95_ms tpot_p99_ms tpot_mean_ms e2e_p50_ms e2e_p90_ms e2e_p95_ms
	e2e_p99_ms e2e_mean_ms output_tok_s input_tok_s request_s in_flight_mean inputs_s arrival_s goodput_s backlog
	backlog_growth send_lag_p99_ms latency_climb input_tokens_mean output_tokens_mean cached_tokens_mean
	short_outputs tokens_per_chunk watts gpu_util_mean gpu_memory_mib_max throttled_share running_mean running_max
	waiting_mean waiting_max kv_use_mean kv_use_max kv_use_climb preemptions cache_hit_rate client_lag_ms
	read_lag_ms merged_share data prompt shots scorer scorer_version task task_label metric subject headline score
	stderr n n_planned n_total no_answer cut_off thought only_thinking dataset sampling verdicts`))
