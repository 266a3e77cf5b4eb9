package results

import "slices"

// A Redactor sees all text on its way into a Store.
type Redactor interface {
	// Text makes a message fit to publish.
	Text(string) string
	// RealKeys hides keys, and changes nothing else.
	RealKeys(string) string
}

var (
	messageColumns = []string{"error", "first_error"}
	// keyColumns tie rows together. The plan and its data give them, and never a server.
	keyColumns = []string{"run_id", "level_id", "profile", "mix", "request_changes", "task", "id", "subject"}
)

// redactRow edits every text of a row, so that a new column needs no thought. The redactor may be nil.
func redactRow[Row any](redactor Redactor, row *Row) {
	if redactor == nil {
		return
	}
	for _, column := range Columns[Row]() {
		if column.Type != TypeString || slices.Contains(keyColumns, column.Name) {
			continue
		}
		text, isFilled := column.Value(row).(string)
		if !isFilled {
			continue
		}
		hide := redactor.RealKeys
		if slices.Contains(messageColumns, column.Name) {
			hide = redactor.Text
		}
		if public := hide(text); public != text {
			_ = column.Set(row, nil)    // or JSON would be merged into the old value
			_ = column.Set(row, public) // JSON that no longer parses stays null
		}
	}
}

// redactMessage is for the rows that hold no other text from outside, or only that which names the setup.
func (s *Store) redactMessage(message *string) {
	if s.Redactor != nil && *message != "" {
		*message = s.Redactor.Text(*message)
	}
}
