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

// apply gives a key its row's options in the order shown, and turns its gold answer into the right one's letter.
func (o Options) apply(key scorer.Key, index int, answerColumn string) (scorer.Key, error) {
	options, err := o.read(key.Row)
	if err != nil {
		return key, err
	}
	right, err := o.rightOne(key.Row, options, answerColumn, key.Gold)
	if err != nil {
		return key, err
	}
	if o.Shuffle {
		random := rand.New(rand.NewPCG(uint64(index), shotSeed))
		order := random.Perm(len(options))
		listed := slices.Clone(options)
		for shown, original := range order {
			options[shown] = listed[original]
		}
		right = slices.Index(order, right)
	}
	key.Options = options
	key.Gold = scorer.Letter(right)
	return key, nil
}

// read returns a row's options as it lists them.
func (o Options) read(row dataset.Row) ([]string, error) {
	options, err := listIn(row, o.From)
	if err != nil {
		return nil, err
	}
	// In a table, a question with fewer options than the others leaves its last columns empty.
	for len(options) > 0 && options[len(options)-1] == "" {
		options = options[:len(options)-1]
	}
	if len(options) < 2 || len(options) > maxOptions || slices.Contains(options, "") {
		const badOptions = "%s: needs 2 to %d options in %s, with no empty one among them"
		return nil, badinput.Errorf(badOptions, row.Place, maxOptions, strings.Join(o.From, ", "))
	}
	return options, nil
}

// rightOne takes the answer as a column among the options, a label, a letter, or an option's text.
// A bare position is refused, since it could count from 0 or from 1.
func (o Options) rightOne(row dataset.Row, options []string, answerColumn, answer string) (int, error) {
	labels, err := o.labels(row, len(options))
	if err != nil {
		return 0, err
	}
	byColumn := slices.Index(o.From, answerColumn)
	byLabel := indexIgnoringCase(labels, strings.Trim(answer, "()."))
	byText := indexIgnoringCase(options, answer)
	for _, right := range []int{byColumn, byLabel, byText} {
		if right >= 0 && right < len(options) {
			return right, nil
		}
	}
	const noSuchOption = "%s: %s is %.40q; give an option's text, or one of %s"
	return 0, badinput.Errorf(noSuchOption, row.Place, answerColumn, answer, strings.Join(labels, ", "))
}

// labels returns the row's own labels for its options, or else letters.
func (o Options) labels(row dataset.Row, count int) ([]string, error) {
	if o.Labels != "" {
		return listIn(row, []string{o.Labels})
	}
	letters := make([]string, count)
	for i := range letters {
		letters[i] = scorer.Letter(i)
	}
	return letters, nil
}

func indexIgnoringCase(list []string, wanted string) int {
	return slices.IndexFunc(list, func(item string) bool { return strings.EqualFold(item, wanted) })
}

// listIn reads the columns as one list. A lone column may hold the list itself, or its JSON.
func listIn(row dataset.Row, columns []string) (items []string, err error) {
	for _, column := range columns {
		value, err := row.Need(column)
		if err != nil {
			return nil, err
		}
		list, isList := value.([]any)
		if !isList && len(columns) == 1 {
			err := json.Unmarshal([]byte(dataset.AsText(value)), &list)
			isList = err == nil
		}
		if !isList {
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
	row.Fields[optionsMarker] = strings.Join(lines, "\n")
	row.Fields["answer_letter"] = key.Gold
	return row
}

func (o Options) line() string { return cmp.Or(o.Line, "{{letter}}. {{text}}") }

func optionRow(letter, text string) dataset.Row {
	return dataset.Row{Place: "an option", Fields: map[string]any{"letter": letter, "text": text}}
}
