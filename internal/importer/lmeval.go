package importer

import (
	"cmp"
	"slices"
	"strings"

	"infercard/internal/dataset"
	"infercard/internal/results"
)

// ourTasks maps lm-eval's variants of a built-in task to it. Their protocols keep them apart.
var ourTasks = map[string]string{
	"gsm8k_cot":                      "gsm8k",
	"gsm8k_cot_zeroshot":             "gsm8k",
	"gsm8k_cot_llama":                "gsm8k",
	"gpqa_diamond_cot_zeroshot":      "gpqa_diamond",
	"gpqa_diamond_cot_n_shot":        "gpqa_diamond",
	"gpqa_diamond_generative_n_shot": "gpqa_diamond",
	"minerva_math500":                "math500",
	"hendrycks_math500":              "math500",
	"arc_challenge_chat":             "arc_challenge",
	"leaderboard_ifeval":             "ifeval",
}

// ourSuffixes is what a filter adds to its metric's name. Any other filter adds its own name.
var ourSuffixes = map[string]string{
	"none":             "",
	"flexible-extract": "",
	"custom-extract":   "",
	"strict-match":     "_strict",
}

var ourPrecisions = map[string]string{
	"torch.bfloat16": "bf16",
	"torch.float16":  "fp16",
	"torch.float32":  "fp32",
}

var ourSamplingNames = map[string]string{
	"temperature":  "temperature",
	"top_p":        "top_p",
	"top_k":        "top_k",
	"max_gen_toks": "max_tokens",
}

// readLMEval reads results_*.json. It takes no sample, prompt or model_args along.
func (r *reader) readLMEval(path string, doc node) (part, error) {
	p := part{run: lmEvalRun(doc)}
	tasks := topTasks(doc)
	for _, task := range tasks {
		name := ourTaskName(task, tasks)
		for _, key := range metricKeys(doc, task) {
			scores := lmEvalScores(doc, task, key)
			if len(scores) == 0 {
				r.note("Left out %s of %s in %s: it is no share of right answers", key, task, path)
			}
			for _, score := range scores {
				score.Task = name
				p.scores = append(p.scores, score)
			}
		}
	}
	return p, nil
}

func lmEvalRun(doc node) results.Run {
	args := doc.at("config.model_args")
	if args.text() != "" {
		args = settingsOf(args.text())
	}
	run := results.Run{Tool: toolName("lm-eval", doc.at("lm_eval_version"))}
	run.StartedAt = doc.at("date").time()
	run.Model = cmp.Or(doc.at("model_name").text(), args.at("pretrained", "model").text())
	run.Revision = doc.at("config.model_sha").text()
	run.Precision = ourPrecisions[doc.at("config.model_dtype").text()]
	return run
}

// topTasks lists the tasks and groups that have scores, and are in no group that has scores.
func topTasks(doc node) []string {
	var scored []string
	inGroup := map[string]bool{}
	for _, task := range doc.at("results").keys() {
		if len(metricKeys(doc, task)) == 0 {
			continue
		}
		visited := map[string]bool{}
		if leaves := leavesUnder(doc, task, visited); len(leaves) > 0 {
			scored = append(scored, task)
		}
		for name := range visited {
			if name != task {
				inGroup[name] = true
			}
		}
	}
	return slices.DeleteFunc(scored, func(task string) bool { return inGroup[task] })
}

// ourTaskName keeps lm-eval's name where two of the file's tasks would otherwise share ours.
func ourTaskName(task string, tasks []string) string {
	name := cmp.Or(ourTasks[task], task)
	for _, other := range tasks {
		if other != task && cmp.Or(ourTasks[other], other) == name {
			return task
		}
	}
	return name
}

// metricKeys lists a task's keys of the form METRIC,FILTER, in the order of its metric_list.
func metricKeys(doc node, task string) []string {
	keys := slices.DeleteFunc(doc.at("results").key(task).keys(), func(key string) bool {
		return !strings.Contains(key, ",") || strings.Contains(key, "_stderr,")
	})
	listed := doc.at("configs").key(task).at("metric_list")
	rank := func(key string) int {
		for i, m := range listed.list() {
			if strings.HasPrefix(key, m.at("metric").text()+",") {
				return i
			}
		}
		return -1
	}
	slices.SortStableFunc(keys, func(a, b string) int { return rank(a) - rank(b) })
	return keys
}

// leavesUnder lists the tasks of a group, or the task itself, and marks each one on the way as visited.
func leavesUnder(doc node, task string, visited map[string]bool) (leaves []string) {
	if visited[task] {
		return nil
	}
	visited[task] = true
	children := doc.at("group_subtasks").key(task)
	if children.length() == 0 {
		return []string{task}
	}
	for _, child := range children.list() {
		leaves = append(leaves, leavesUnder(doc, child.text(), visited)...)
	}
	slices.Sort(leaves)
	return leaves
}

// lmEvalScores gives one metric of a task, and then of each of its subjects. It gives none for what is no share.
func lmEvalScores(doc node, task, key string) []results.Score {
	metric, filter, _ := strings.Cut(key, ",")
	suffix, known := ourSuffixes[filter]
	if !known {
		suffix = "_" + dataset.Fold(filter)
	}
	leaves := leavesUnder(doc, task, map[string]bool{})
	config := doc.at("configs").key(leaves[0])
	common := results.Score{
		Metric:       metric + suffix,
		TaskProtocol: lmEvalProtocol(doc, leaves, filter),
		Sampling:     samplingOf(config),
	}
	scoreOf := func(name string, leaves []string) results.Score {
		figures := doc.at("results").key(name)
		s := common
		s.Score = figures.key(key).number()
		s.Stderr = figures.key(metric + "_stderr," + filter).number()
		s.N = countQuestions(doc, leaves, "effective")
		s.NTotal = countQuestions(doc, leaves, "original")
		return s
	}

	whole := scoreOf(task, leaves)
	lowerIsBetter := doc.at("higher_is_better").key(task).key(metric).value == false
	if !isShare(whole.Score) || lowerIsBetter || isTranslationMetric(config, metric) {
		return nil
	}
	scores := []results.Score{whole}
	for _, leaf := range leaves {
		subject := scoreOf(leaf, []string{leaf})
		if leaf != task && subject.Score != nil {
			subject.Subject = strings.TrimPrefix(leaf, task+"_")
			scores = append(scores, subject)
		}
	}
	return scores
}

func isShare(value *float64) bool { return value != nil && *value >= 0 && *value <= 1 }

// isTranslationMetric finds the metrics that may lie between 0 and 1, and still count no right answers.
func isTranslationMetric(config node, metric string) bool {
	var aggregation string
	for _, listed := range config.at("metric_list").list() {
		if listed.at("metric").text() == metric && listed.has("aggregation") {
			aggregation = listed.at("aggregation").text()
		}
	}
	return aggregation == "bleu" || aggregation == "chrf" || aggregation == "ter"
}

// countQuestions sums one kind of count over the tasks. It is null if any of them lacks it.
func countQuestions(doc node, leaves []string, kind string) *int {
	sum := 0
	for _, leaf := range leaves {
		n := doc.at("n-samples").key(leaf).key(kind).count()
		if n == nil {
			return nil
		}
		sum += *n
	}
	return &sum
}

// lmEvalProtocol digests the task's definition, so that only results of one definition rank together.
func lmEvalProtocol(doc node, leaves []string, filter string) results.TaskProtocol {
	var data []node
	hasChatTemplate := node{doc.has("chat_template")}
	prompt := []node{doc.at("system_instruction"), doc.at("fewshot_as_multiturn"), hasChatTemplate}
	for _, leaf := range leaves {
		config := doc.at("configs").key(leaf)
		data = append(data, node{leaf}, config.at("dataset_name"), config.at("test_split", "validation_split"))
		// A template that is a function is saved with its address in memory.
		template, _, _ := strings.Cut(config.at("doc_to_text").text(), " at 0x")
		version := doc.at("versions").key(leaf)
		prompt = append(prompt, node{template}, config.at("description"), config.at("output_type"), version)
	}
	return results.TaskProtocol{
		Data:   digest(data...),
		Prompt: digest(prompt...),
		Shots:  doc.at("n-shot").key(leaves[0]).countOrZero(),
		Scorer: "lm-eval:" + filter,
	}
}

func samplingOf(config node) string {
	sampling := map[string]any{}
	for theirs, ours := range ourSamplingNames {
		if value := config.at("generation_kwargs").key(theirs).number(); value != nil {
			sampling[ours] = *value
		}
	}
	if len(sampling) == 0 {
		return ""
	}
	return dataset.AsText(sampling)
}
