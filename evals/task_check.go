package evals

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"infercard/evals/internal/scorer"
	"infercard/internal/badinput"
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
	for _, key := range meta.Undecoded() {
		report(key.String(), "unknown key; %s", badinput.Suggest(key.String(), keysOf(reflect.TypeFor[Task](), "")))
	}
	t.Label = cmp.Or(t.Label, t.Name)
	t.checkData(report)
	t.compileMetrics(report)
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
			keys = append(append(keys, prefix+name), keysOf(field.Type, prefix+name+".")...)
		}
	}
	return keys
}

type reporter func(key, format string, args ...any)

func (t *Task) checkData(report reporter) {
	if t.Dataset.File == "" {
		report("dataset.file", "missing; name the JSONL, CSV or Parquet file with the questions")
	} else if err := t.hubFile(t.Dataset.Split).Check(); t.Dataset.Repo != "" && err != nil {
		report("dataset", "%v", err)
	}
	if err := t.checkPrompt(); err != nil {
		report("prompt", "%v", err)
	}
	if _, err := fill(t.Options.line(), optionRow("", "")); err != nil {
		report("options.line", "may hold only {{letter}} and {{text}}")
	}
	var err error
	if t.AnswerPattern != "" {
		if t.answerPattern, err = regexp.Compile(t.AnswerPattern); err != nil {
			report("answer_pattern", "%v", err)
		}
	}
	shots := t.Shots
	switch picks := []string{"first", "random", "subject"}; {
	case shots.Count < 0 || shots.Count == 0 && shots != Shots{}:
		report("shots.count", "must be 1 or more")
	case shots.Count > 0 && (shots.File == "" || shots.Reply == ""):
		report("shots", `needs file, with examples that are not among the questions, and reply, such as "{{answer}}"`)
	case shots.Pick != "" && !slices.Contains(picks, shots.Pick):
		report("shots.pick", "%s", badinput.Suggest(shots.Pick, picks))
	case shots.Pick == "subject" && t.Dataset.Subject == "":
		report("shots.pick", "needs dataset.subject")
	}
}

func (t *Task) checkPrompt() error {
	switch columns := columnsIn(t.Prompt); {
	case len(columns) == 0:
		return errors.New(`holds no column; write it like "Question: {{question}}"`)
	case t.Options.Shuffle && !slices.Contains(columns, optionsMarker):
		return errors.New("must hold {{options}}, since they are shuffled")
	}
	return nil
}

func (t *Task) compileMetrics(report reporter) {
	if (t.Scorer == "") == (len(t.Metrics) == 0) {
		report("scorer", "give either a scorer or [[metric]] tables")
	} else if t.Scorer != "" {
		t.Metrics = []scorer.Config{{Name: "accuracy", Scorer: t.Scorer}}
	}
	for i, metric := range t.Metrics {
		key := fmt.Sprintf("metric[%d]", i+1)
		if t.Scorer != "" {
			key = "scorer"
		}
		if metric.Name == "" || slices.Index(t.MetricNames(), metric.Name) < i {
			report(key, "needs a name of its own")
		}
		built, err := scorer.New(metric)
		if err != nil {
			report(key, "%v", err)
		}
		t.scorers = append(t.scorers, built)
	}
}
