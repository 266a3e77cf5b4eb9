// Package task reads and checks tasks. A task is a TOML file, and the built-in
// ones have the same form as a user's own.
package task

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/hub"
	"infercard/internal/results"
)

//go:embed builtin/*.toml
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
	Scorer  string   `toml:"scorer"`
	Metrics []Metric `toml:"metric"`

	// Messages and Tools name columns that hold them as JSON. Messages takes the place of Prompt.
	Messages string `toml:"messages"`
	Tools    string `toml:"tools"`
	// Command is the program of scorer = "command".
	Command []string `toml:"command"`
	// Sampling holds the task's own defaults, which a plan overrides.
	Sampling Sampling `toml:"sampling"`
	// Concurrency caps the questions that are open at once, unless a plan sets it.
	Concurrency int `toml:"concurrency"`
	// CutOffIsWrong denies a reply the answer that it gave before reaching the token limit.
	CutOffIsWrong bool `toml:"cut_off_is_wrong"`

	// Dir is what local files are relative to.
	Dir    string `toml:"-"`
	source string // the task's file, for messages
}

// Split is one file of a dataset.
type Split struct {
	// File is a path in the repository. With no repository, it is relative to the task's own file.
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

	// GitHub says that Repo is there, and not on the Hub.
	GitHub bool `toml:"github"`
	// Parts take the place of File, for questions in several files.
	Parts []Part `toml:"part"`
	// Generate takes the place of File too. It is needle or drift.
	Generate string `toml:"generate"`
}

// A Part is one of a dataset's several files.
type Part struct {
	Split
	// Answers is a second file, whose columns join the rows of the same id.
	Answers Split `toml:"answers"`
	// Columns are added to every row.
	Columns map[string]string `toml:"columns"`
}

// Files lists the dataset's parts, or its one file.
func (d Dataset) Files() []Part {
	if len(d.Parts) > 0 {
		return d.Parts
	}
	return []Part{{Split: d.Split}}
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
	entries, _ := fs.ReadDir(builtIn, "builtin") // it is embedded
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".toml"))
	}
	return names
}

var taskName = regexp.MustCompile(`^\w[\w.-]{0,63}$`)

// IsFile tells the path of a user's task from the name of a built-in one.
func IsFile(name string) bool { return strings.EqualFold(filepath.Ext(name), ".toml") }

// Load reads a built-in task by its name, or a user's by its path from dir.
func Load(name, dir string) (*Task, error) {
	if IsFile(name) {
		return loadFile(dataset.Resolve(dir, name))
	}
	return loadBuiltIn(name)
}

func loadBuiltIn(name string) (*Task, error) {
	known := strings.ToLower(name)
	text, err := builtIn.ReadFile("builtin/" + known + ".toml")
	if err != nil {
		const unknown = "unknown task %q; %s (a task of your own is a path that ends in .toml)"
		return nil, badinput.Errorf(unknown, name, badinput.Suggest(name, BuiltIn()))
	}
	return parse(&Task{Name: known, source: "task " + known}, string(text))
}

// reservedNames cannot be a user's. Tasks that came later are not among them, as a file may have had the name first.
var reservedNames = []string{"arc_challenge", "gpqa_diamond", "gsm8k", "ifeval", "math500", "mmlu_pro"}

func loadFile(path string) (*Task, error) {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if !taskName.MatchString(name) || slices.Contains(reservedNames, name) {
		const advice = "use letters, digits, - and _, and not a built-in task's name"
		return nil, badinput.Errorf("%s: the file's name is the task's; %s", path, advice)
	}
	text, err := dataset.ReadTOML(path)
	if err != nil {
		return nil, err
	}
	return parse(&Task{Name: name, source: path, Dir: filepath.Dir(path)}, text)
}

// A Finder returns the task of a name, or nil.
type Finder func(name string) *Task

// An Override rewords a task. Its scores then rank only with those of the same wording.
type Override struct {
	Prompt, System *string
	Shots          *int
}

// Apply changes the task as a plan says.
func (t *Task) Apply(o Override) error {
	if o.Prompt != nil {
		t.Prompt = *o.Prompt
	}
	if o.System != nil {
		t.System = *o.System
	}
	if o.Shots != nil {
		t.Shots.Count = *o.Shots
	}
	if t.Shots.Count > 0 && t.Shots.File == "" {
		return errors.New("has no examples, so shots can only be 0")
	}
	if err := t.checkPrompt(); err != nil {
		return fmt.Errorf("prompt %w", err)
	}
	return nil
}

// MetricNames lists the task's metrics, the headline one first.
func (t *Task) MetricNames() (names []string) {
	for _, metric := range t.Metrics {
		names = append(names, metric.Name)
	}
	return names
}

// HubFile says where one of the task's files is downloaded from.
func (t *Task) HubFile(split Split) hub.File {
	return hub.File{
		Repo:     t.Dataset.Repo,
		Revision: t.Dataset.Revision,
		Path:     split.File,
		SHA256:   split.SHA256,
		OnGitHub: t.Dataset.GitHub,
	}
}

// HasScorer reports whether a metric has one of these scorers.
func (t *Task) HasScorer(kinds ...string) bool {
	return slices.ContainsFunc(t.Metrics, func(metric Metric) bool { return metric.Is(kinds...) })
}

// RunsProgram reports whether grading a reply starts a program of the user's.
func (t *Task) RunsProgram() bool { return t.HasScorer(Command) }

// Programs lists those that grading starts, and the folder that they start in.
func (t *Task) Programs() (dir string, programs []string) {
	for _, metric := range t.Metrics {
		if len(metric.Command) > 0 {
			programs = append(programs, metric.Command[0])
		}
	}
	return t.Dir, programs
}

// IsDrift reports whether replies are only recorded, to be compared with another run's.
func (t *Task) IsDrift() bool { return t.HasScorer(results.DriftScorer) }

// Digest is a short name for values, the same on every machine.
func Digest(values ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(values) // text, numbers, and lists and maps of them
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}
