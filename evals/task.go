// Package evals asks a task's questions and scores the replies. A task is a TOML
// file, and the built-in ones have the same form as a user's own.
package evals

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"infercard/evals/internal/scorer"
	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/hub"
)

const maxTaskBytes = 1 << 20

//go:embed tasks/*.toml
var builtIn embed.FS

// A Task is a dataset, a way to put its questions, and the metrics that grade the replies.
type Task struct {
	Name    string  `toml:"-"`
	Label   string  `toml:"label"`
	Dataset Dataset `toml:"dataset"`
	Shots   Shots   `toml:"shots"`
	Options Options `toml:"options"`
	// System and Prompt are templates: {{column}} stands for a row's value.
	System string `toml:"system"`
	Prompt string `toml:"prompt"`
	// Answer is the column with the gold answer, and AnswerPattern finds it there.
	Answer        string   `toml:"answer"`
	AnswerPattern string   `toml:"answer_pattern"`
	Stop          []string `toml:"stop"`
	// Scorer is short for one metric, named accuracy.
	Scorer  string          `toml:"scorer"`
	Metrics []scorer.Config `toml:"metric"`

	source        string // the task's file, for messages
	dir           string // which local files are relative to
	answerPattern *regexp.Regexp
	scorers       []scorer.Scorer
}

// Split is one file of a dataset.
type Split struct {
	// File is a path in the repository or, with none, from the task's own file.
	File   string `toml:"file"`
	SHA256 string `toml:"sha256"`
	// Local is the file's name under --datasets, without its ending.
	Local string `toml:"local"`
}

// Dataset says where the questions are.
type Dataset struct {
	Repo     string `toml:"repo"`
	Revision string `toml:"revision"`
	Split
	// ID and Subject name columns. With no id, a question is known by its position.
	ID      string `toml:"id"`
	Subject string `toml:"subject"`
	// Size is the number of questions, for estimates before the file is at hand.
	Size int `toml:"size"`
	// Private keeps replies, which quote the questions, out of the results.
	Private bool `toml:"private"`
}

// Shots are worked examples, each a user's turn and the assistant's.
type Shots struct {
	Count int `toml:"count"`
	// Pick is first, random (anew for each question) or subject (the first of the same subject).
	Pick string `toml:"pick"`
	Split
	Reply string `toml:"reply"`
	// TrimPrefix is dropped from the start of each reply.
	TrimPrefix string `toml:"trim_prefix"`
}

// BuiltIn lists the tasks that need no file.
func BuiltIn() (names []string) {
	entries, _ := fs.ReadDir(builtIn, "tasks") // it is embedded
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".toml"))
	}
	return names
}

var taskName = regexp.MustCompile(`^\w[\w.-]{0,63}$`)

// Load reads a built-in task by its name, or a user's by its path from dir.
func Load(name, dir string) (*Task, error) {
	if !strings.EqualFold(filepath.Ext(name), ".toml") {
		known := strings.ToLower(name)
		text, err := builtIn.ReadFile("tasks/" + known + ".toml")
		if err != nil {
			return nil, badinput.Errorf("unknown task %q; %s (a task of your own is a path that ends in .toml)", name, badinput.Suggest(name, BuiltIn()))
		}
		return parse(&Task{Name: known, source: "task " + known}, string(text))
	}
	path := resolve(dir, name)
	task := &Task{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), source: path, dir: filepath.Dir(path)}
	if !taskName.MatchString(task.Name) || slices.Contains(BuiltIn(), task.Name) {
		return nil, badinput.Errorf("%s: the file's name is the task's; use letters, digits, - and _, and not a built-in task's name", path)
	}
	text, err := dataset.ReadText(path, maxTaskBytes)
	if err != nil {
		return nil, err
	}
	return parse(task, text)
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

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

// An Override rewords a task. Its scores then rank only with those of the same wording.
type Override struct {
	Prompt, System *string
	Shots          *int
}

// Apply changes the task as a plan says.
func (t *Task) Apply(o Override) error {
	t.Prompt, t.System, t.Shots.Count = *cmp.Or(o.Prompt, &t.Prompt), *cmp.Or(o.System, &t.System), *cmp.Or(o.Shots, &t.Shots.Count)
	if t.Shots.Count > 0 && t.Shots.File == "" {
		return errors.New("has no examples, so shots can only be 0")
	}
	if err := t.checkPrompt(); err != nil {
		return fmt.Errorf("prompt %w", err)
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

// MetricNames lists the task's metrics, the headline one first.
func (t *Task) MetricNames() (names []string) {
	for _, metric := range t.Metrics {
		names = append(names, metric.Name)
	}
	return names
}

func (t *Task) hubFile(split Split) hub.File {
	return hub.File{Repo: t.Dataset.Repo, Revision: t.Dataset.Revision, Path: split.File, SHA256: split.SHA256}
}
