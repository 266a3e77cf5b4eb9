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
	"gsm8k_cot": "gsm8k", "gsm8k_cot_zeroshot": "gsm8k", "gsm8k_cot_llama": "gsm8k",
	"gpqa_diamond_cot_zeroshot": "gpqa_diamond", "gpqa_diamond_cot_n_shot": "gpqa_diamond", "gpqa_diamond_generative_n_shot": "gpqa_diamond",
	"minerva_math500": "math500", "hendrycks_math500": "math500", "arc_challenge_chat": "arc_challenge", "leaderboard_ifeval": "ifeval",
}

// ourSuffixes is what a filter adds to its metric's name. Any other filter adds its own.
var ourSuffixes = map[string]string{"none": "", "flexible-extract": "", "custom-extract": "", "strict-match": "_strict"}

// readLMEval reads results_*.json. It takes no sample, prompt or model_args along.
func (r *reader) readLMEval(path string, doc node) (part, error) {
	p := part{run: results.Run{Tool: toolName("lm-eval", doc.at("lm_eval_version")), StartedAt: doc.at("date").time()}}
	args := doc.at("config.model_args")
	if args.text() != "" {
		args = settingsOf(args.text())
	}
	p.run.Model = cmp.Or(doc.at("model_name").text(), args.at("pretrained", "model").text())
	p.run.Revision = doc.at("config.model_sha").text()
	p.run.Precision = map[string]string{"torch.bfloat16": "bf16", "torch.float16": "fp16", "torch.float32": "fp32"}[doc.at("config.model_dtype").text()]

	tasks := doc.at("results").keys()
	subjects := map[string][]string{}
	for _, task := range tasks {
		if len(metricKeys(doc, task)) > 0 {
			subjects[task] = leavesUnder(doc, task, map[string]bool{})
		}
	}
	inGroup := map[string]bool{}
	for task := range subjects {
		below := map[string]bool{}
		leavesUnder(doc, task, below)
		for name := range below {
			inGroup[name] = inGroup[name] || name != task
		}
	}
	tasks = slices.DeleteFunc(tasks, func(task string) bool { return inGroup[task] || len(subjects[task]) == 0 })
	for _, task := range tasks {
		name := cmp.Or(ourTasks[task], task)
		if slices.ContainsFunc(tasks, func(other string) bool { return other != task && cmp.Or(ourTasks[other], other) == name }) {
			name = task // two variants cannot share a name
		}
		for _, key := range metricKeys(doc, task) {
			scores := lmEvalScores(doc, task, key, subjects[task])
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

// metricKeys lists a task's keys of the form METRIC,FILTER, in the order of its metric_list.
func metricKeys(doc node, task string) []string {
	keys := slices.DeleteFunc(doc.at("results").key(task).keys(), func(key string) bool {
		return !strings.Contains(key, ",") || strings.Contains(key, "_stderr,")
	})
	listed := doc.at("configs").key(task).at("metric_list").list()
	rank := func(key string) int {
		return slices.IndexFunc(listed, func(m node) bool { return strings.HasPrefix(key, m.at("metric").text()+",") })
	}
	slices.SortStableFunc(keys, func(a, b string) int { return rank(a) - rank(b) })
	return keys
}

// leavesUnder lists the tasks of a group, or the task itself, and marks all that it passes.
func leavesUnder(doc node, task string, passed map[string]bool) (leaves []string) {
	if passed[task] {
		return nil
	}
	passed[task] = true
	children := doc.at("group_subtasks").key(task).list()
	if len(children) == 0 {
		return []string{task}
	}
	for _, child := range children {
		leaves = append(leaves, leavesUnder(doc, child.text(), passed)...)
	}
	slices.Sort(leaves)
	return leaves
}

// lmEvalScores gives one metric of a task, and then of each of its subjects.
func lmEvalScores(doc node, task, key string, leaves []string) []results.Score {
	metric, filter, _ := strings.Cut(key, ",")
	suffix, known := ourSuffixes[filter]
	if !known {
		suffix = "_" + dataset.Fold(filter)
	}
	config := doc.at("configs").key(leaves[0])
	whole := results.Score{Metric: metric + suffix, TaskProtocol: lmEvalProtocol(doc, leaves, filter), Sampling: samplingOf(config)}
	scoreOf := func(name string, over []string) results.Score {
		s, figures := whole, doc.at("results").key(name)
		s.Score, s.Stderr = figures.key(key).number(), figures.key(metric+"_stderr,"+filter).number()
		s.N, s.NTotal = questions(doc, over, "effective"), questions(doc, over, "original")
		return s
	}
	scores := []results.Score{scoreOf(task, leaves)}
	aggregation := "mean"
	for _, listed := range config.at("metric_list").list() {
		if listed.at("metric").text() == metric && listed.has("aggregation") {
			aggregation = listed.at("aggregation").text()
		}
	}
	if value := scores[0].Score; value == nil || *value < 0 || *value > 1 || slices.Contains([]string{"bleu", "chrf", "ter"}, aggregation) ||
		doc.at("higher_is_better").key(task).key(metric).value == false {
		return nil
	}
	for _, leaf := range leaves {
		if s := scoreOf(leaf, []string{leaf}); leaf != task && s.Score != nil {
			s.Subject = strings.TrimPrefix(leaf, task+"_")
			scores = append(scores, s)
		}
	}
	return scores
}

func questions(doc node, leaves []string, kind string) *int {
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
	prompt := []node{doc.at("system_instruction"), doc.at("fewshot_as_multiturn"), {doc.at("chat_template").value != nil}}
	for _, leaf := range leaves {
		config := doc.at("configs").key(leaf)
		data = append(data, node{leaf}, config.at("dataset_name"), config.at("test_split", "validation_split"))
		// A template that is a function is saved with its address in memory.
		template, _, _ := strings.Cut(config.at("doc_to_text").text(), " at 0x")
		prompt = append(prompt, node{template}, config.at("description"), config.at("output_type"), doc.at("versions").key(leaf))
	}
	return results.TaskProtocol{
		Data: digest(data...), Prompt: digest(prompt...), Shots: results.OrZero(doc.at("n-shot").key(leaves[0]).count()), Scorer: "lm-eval:" + filter,
	}
}

func samplingOf(config node) string {
	sampling := map[string]any{}
	for ours, theirs := range map[string]string{"temperature": "temperature", "top_p": "top_p", "top_k": "top_k", "max_tokens": "max_gen_toks"} {
		if value := config.at("generation_kwargs").key(theirs).number(); value != nil {
			sampling[ours] = *value
		}
	}
	if len(sampling) == 0 {
		return ""
	}
	return dataset.AsText(sampling)
}
