package evals

import (
	"cmp"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"infercard/evals/internal/scorer"
	"infercard/internal/badinput"
	"infercard/internal/dataset"
)

const (
	// optionsMarker stands in a prompt for the lettered options.
	optionsMarker = "options"
	maxOptions    = 26
)

// Options says where a multiple-choice question's options are.
type Options struct {
	// From names one column that holds a list, or a column for each option.
	From []string `toml:"from"`
	// Labels names a list of the labels by which the answer column refers to them.
	Labels string `toml:"labels"`
	// Line is the template of one option, with {{letter}} and {{text}}.
	Line string `toml:"line"`
	// Shuffle reorders each question's options, the same way for every model.
	Shuffle bool `toml:"shuffle"`
}

// read returns a row's options in the order shown, and the right one's letter.
func (o Options) read(index int, row dataset.Row, answerColumn, answer string) (options []string, gold string, err error) {
	if options, err = listIn(row, o.From); err != nil {
		return nil, "", err
	}
	for len(options) > 0 && options[len(options)-1] == "" { // a table has a column for the longest question
		options = options[:len(options)-1]
	}
	if len(options) < 2 || len(options) > maxOptions || slices.Contains(options, "") {
		return nil, "", badinput.Errorf("%s: needs 2 to %d options in %s, with no empty one among them", row.Place, maxOptions, strings.Join(o.From, ", "))
	}
	right, err := o.rightOne(row, options, answerColumn, answer)
	if err != nil {
		return nil, "", err
	}
	if o.Shuffle {
		order := rand.New(rand.NewPCG(uint64(index), shotSeed)).Perm(len(options))
		listed := slices.Clone(options)
		for shown, original := range order {
			options[shown] = listed[original]
		}
		right = slices.Index(order, right)
	}
	return options, scorer.Letter(right), nil
}

// rightOne takes the answer as a column among the options, a label, a letter, or an option's text.
// A bare position is refused, since it could count from 0 or from 1.
func (o Options) rightOne(row dataset.Row, options []string, answerColumn, answer string) (int, error) {
	names := make([]string, len(options))
	for i := range names {
		names[i] = scorer.Letter(i)
	}
	if o.Labels != "" {
		var err error
		if names, err = listIn(row, []string{o.Labels}); err != nil {
			return 0, err
		}
	}
	for _, right := range []int{
		slices.Index(o.From, answerColumn),
		slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, strings.Trim(answer, "().")) }),
		slices.IndexFunc(options, func(option string) bool { return strings.EqualFold(option, answer) }),
	} {
		if right >= 0 && right < len(options) {
			return right, nil
		}
	}
	return 0, badinput.Errorf("%s: %s is %.40q; give an option's text, or one of %s", row.Place, answerColumn, answer, strings.Join(names, ", "))
}

// listIn reads the columns as one list. A lone column may hold the list itself, or its JSON.
func listIn(row dataset.Row, columns []string) (items []string, err error) {
	for _, column := range columns {
		value, err := row.Need(column)
		if err != nil {
			return nil, err
		}
		list, isList := value.([]any)
		if !isList && (len(columns) > 1 || json.Unmarshal([]byte(dataset.AsText(value)), &list) != nil) {
			list = []any{value}
		}
		for _, item := range list {
			items = append(items, strings.TrimSpace(dataset.AsText(item)))
		}
	}
	return items, nil
}

// shownIn returns the row as a prompt sees it, with its options lettered.
func (o Options) shownIn(key scorer.Key) dataset.Row {
	if len(key.Options) == 0 {
		return key.Row
	}
	lines := make([]string, len(key.Options))
	for i, text := range key.Options {
		lines[i], _ = fill(o.line(), optionRow(scorer.Letter(i), text)) // the task has checked its line
	}
	row := dataset.Row{Place: key.Row.Place, Fields: maps.Clone(key.Row.Fields)}
	row.Fields[optionsMarker], row.Fields["answer_letter"] = strings.Join(lines, "\n"), key.Gold
	return row
}

func (o Options) line() string { return cmp.Or(o.Line, "{{letter}}. {{text}}") }

func optionRow(letter, text string) dataset.Row {
	return dataset.Row{Place: "an option", Fields: map[string]any{"letter": letter, "text": text}}
}
