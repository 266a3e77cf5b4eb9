package task

import (
	"cmp"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
)

const (
	// OptionsMarker stands in a prompt for the lettered options.
	OptionsMarker = "options"
	maxOptions    = 26
	shuffleSeed   = 1234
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

// Arrange returns a row's options in the order shown, and the letter of the one that its gold answer names.
func (o Options) Arrange(row dataset.Row, index int, answerColumn, gold string) ([]string, string, error) {
	options, err := o.read(row)
	if err != nil {
		return nil, "", err
	}
	right, err := o.rightOne(row, options, answerColumn, gold)
	if err != nil {
		return nil, "", err
	}
	if o.Shuffle {
		random := rand.New(rand.NewPCG(uint64(index), shuffleSeed))
		order := random.Perm(len(options))
		listed := slices.Clone(options)
		for shown, original := range order {
			options[shown] = listed[original]
		}
		right = slices.Index(order, right)
	}
	return options, Letter(right), nil
}

// Letter names the option with this index.
func Letter(index int) string { return string(rune('A' + index)) }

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
		letters[i] = Letter(i)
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

// ShownIn returns the row as a prompt sees it, with its options lettered.
func (o Options) ShownIn(row dataset.Row, options []string, right string) dataset.Row {
	if len(options) == 0 {
		return row
	}
	lines := make([]string, len(options))
	for i, text := range options {
		lines[i], _ = Fill(o.line(), optionRow(Letter(i), text)) // the task has checked its line
	}
	row = dataset.Row{Place: row.Place, Fields: maps.Clone(row.Fields)}
	row.Fields[OptionsMarker] = strings.Join(lines, "\n")
	row.Fields["answer_letter"] = right
	return row
}

func (o Options) line() string { return cmp.Or(o.Line, "{{letter}}. {{text}}") }

func optionRow(letter, text string) dataset.Row {
	return dataset.Row{Place: "an option", Fields: map[string]any{"letter": letter, "text": text}}
}
