package task

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"infercard/internal/badinput"
	"infercard/internal/results"
)

func parse(t *Task, text string) (*Task, error) {
	meta, err := toml.Decode(text, t)
	if err != nil {
		return nil, badinput.Errorf("%s: %s", t.source, strings.TrimPrefix(err.Error(), "toml: "))
	}
	var mistakes []error
	report := func(key, format string, args ...any) {
		mistakes = append(mistakes, badinput.Errorf("%s: %s: %s", t.source, key, fmt.Sprintf(format, args...)))
	}
	for _, name := range slices.Sorted(maps.Keys(t.Sampling)) {
		if err := CheckSampling(name, t.Sampling[name]); err != nil {
			report("sampling", "%v", err)
		}
	}
	for _, key := range meta.Undecoded() {
		known := keysOf(reflect.TypeFor[Task](), "")
		report(key.String(), "unknown key; %s", badinput.Suggest(key.String(), known))
	}
	t.Label = cmp.Or(t.Label, t.Name)
	t.checkDataset(report)
	t.checkTemplates(report)
	if _, err := regexp.Compile(t.AnswerPattern); err != nil {
		report("answer_pattern", "%v", err)
	}
	t.checkShots(report)
	t.checkMetrics(report)
	if t.Tools == "" && t.HasScorer(BFCL, ToolCall, ToolSchema) {
		report("tools", `missing; name the column that holds them, as in tools = "tools"`)
	}
	return t, errors.Join(mistakes...)
}

// keysOf lists the keys that a type decodes.
func keysOf(t reflect.Type, prefix string) (keys []string) {
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(t) {
		if name := field.Tag.Get("toml"); name != "" && name != "-" {
			keys = append(keys, prefix+name)
			keys = append(keys, keysOf(field.Type, prefix+name+".")...)
		}
	}
	return keys
}

// Generators lists what dataset.generate may name. A test holds evals to it.
var Generators = []string{results.DriftScorer, results.NeedleScorer}

type reporter func(key, format string, args ...any)

func (t *Task) checkDataset(report reporter) {
	if t.Dataset.Generate != "" {
		if !slices.Contains(Generators, t.Dataset.Generate) {
			report("dataset.generate", "%s", badinput.Suggest(t.Dataset.Generate, Generators))
		}
		return
	}
	for _, part := range t.Dataset.Files() {
		switch {
		case part.File == "":
			report("dataset.file", "missing; name the JSONL, CSV or Parquet file with the questions")
		case part.Answers.File != "" && t.Dataset.ID == "":
			report("dataset.id", "missing; name the column by which answers join their questions")
		case t.Dataset.Repo != "":
			if err := t.HubFile(part.Split).Check(); err != nil {
				report("dataset", "%v", err)
			}
		}
	}
}

func (t *Task) checkTemplates(report reporter) {
	if err := t.checkPrompt(); err != nil {
		report("prompt", "%v", err)
	}
	if _, err := Fill(t.Options.line(), optionRow("", "")); err != nil {
		report("options.line", "may hold only {{letter}} and {{text}}")
	}
}

func (t *Task) checkShots(report reporter) {
	shots := t.Shots
	if shots == (Shots{}) {
		return
	}
	picks := []string{"first", "random", "subject"}
	switch {
	case shots.Count < 1:
		report("shots.count", "must be 1 or more")
	case shots.File == "" || shots.Reply == "":
		report("shots", `needs file, with examples that are not among the questions, and reply, such as "{{answer}}"`)
	case shots.Pick != "" && !slices.Contains(picks, shots.Pick):
		report("shots.pick", "%s", badinput.Suggest(shots.Pick, picks))
	case shots.Pick == "subject" && t.Dataset.Subject == "":
		report("shots.pick", "needs dataset.subject")
	}
}

func (t *Task) checkPrompt() error {
	columns := ColumnsIn(t.Prompt)
	switch {
	case t.Messages != "" && (t.Prompt != "" || t.Shots.Count > 0):
		return errors.New("and shots cannot go with messages, which hold the whole question; keep one or the other")
	case t.Messages != "":
		return nil
	case len(columns) == 0:
		return errors.New(`holds no column; write it like "Question: {{question}}"`)
	case t.Options.Shuffle && !slices.Contains(columns, OptionsMarker):
		return errors.New("must hold {{options}}, since they are shuffled")
	}
	return nil
}

// scriptDigest is empty where the command names no file beside the task.
func (t *Task) scriptDigest(command []string) string {
	var scripts [][]byte
	for _, word := range command {
		script, err := os.ReadFile(filepath.Join(t.Dir, word))
		if err == nil {
			scripts = append(scripts, script)
		}
	}
	if scripts == nil {
		return ""
	}
	return Digest(scripts)
}

func (t *Task) checkMetrics(report reporter) {
	hasScorer := t.Scorer != ""
	hasMetrics := len(t.Metrics) > 0
	if hasScorer == hasMetrics {
		report("scorer", "give either a scorer or [[metric]] tables")
	} else if hasScorer {
		t.Metrics = []Metric{{Name: "accuracy", Scorer: t.Scorer, Command: t.Command}}
	} else if len(t.Command) > 0 {
		report("command", "belongs in the [[metric]] table that it grades")
	}
	for i, metric := range t.Metrics {
		key := fmt.Sprintf("metric[%d]", i+1)
		if hasScorer {
			key = "scorer"
		}
		nameTaken := slices.Contains(t.MetricNames()[:i], metric.Name)
		if metric.Name == "" || nameTaken {
			report(key, "needs a name of its own")
		}
		t.Metrics[i].Script = t.scriptDigest(metric.Command)
		if err := metric.check(); err != nil {
			report(key, "%v", err)
		}
	}
}
