package results

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// MixSource is the prompt source of a mix, whose classes each have their own.
const MixSource = "mix"

// ClassName is the form of a class's name, which stands in limits and in addresses.
var ClassName = regexp.MustCompile(`^[\w.-]+$`)

// A Part is one class of a mix's protocol.
type Part struct {
	Name string `json:"name"`
	// Share is of the requests or, in a mix of conversations, of the people.
	Share float64 `json:"share"`
	Protocol
}

// MixOf gives the text of the column mix. Like an id, it stays as it is when a column is added.
func MixOf(parts []Part) string {
	var encoded []string
	for _, part := range parts {
		encoded = append(encoded, string(Identity(part)))
	}
	return "[" + strings.Join(encoded, ",") + "]"
}

// IsMix reports whether several classes of request are sent together.
func (p Protocol) IsMix() bool { return p.Mix != "" }

// Parts lists a mix's classes by name. It is nil for any other protocol.
func (p Protocol) Parts() (parts []Part) {
	if !p.IsMix() || json.Unmarshal([]byte(p.Mix), &parts) != nil {
		return nil
	}
	return parts
}

// A Class is what one class of a mix got at a level.
type Class struct {
	Name           string `json:"name"`
	People         *int   `json:"people"`
	TemplateTokens *int   `json:"template_tokens"`
	Sent           string `json:"sent"`
	ColdAfter      *int   `json:"cold_after"`
	Replayed       string `json:"replay_changes"`
	Figures
}

// MarshalJSON gives the figures the names of their columns.
func (c Class) MarshalJSON() ([]byte, error) { return MarshalRow(c), nil }

// UnmarshalJSON reads what MarshalJSON wrote. As in a table, a missing column is null.
func (c *Class) UnmarshalJSON(data []byte) error {
	var cells map[string]json.RawMessage
	if err := json.Unmarshal(data, &cells); err != nil {
		return err
	}
	for _, column := range Columns[Class]() {
		cell, isThere := cells[column.Name]
		if !isThere {
			continue
		}
		if err := json.Unmarshal(cell, column.field(c).Addr().Interface()); err != nil {
			return err
		}
	}
	return nil
}

// OfClass gives one class's figures. They are all null where there is no such class.
func (f Figures) OfClass(name string) *Figures {
	if i := slices.IndexFunc(f.Classes, func(c Class) bool { return c.Name == name }); i >= 0 {
		return &f.Classes[i].Figures
	}
	return &Figures{}
}

// ByClass gives each class of a mix as a level of its own, whose profile is the class's name.
func (l Level) ByClass() (levels []Level) {
	parts := l.Parts()
	for _, class := range l.Classes {
		own := l
		own.Profile = class.Name
		own.Protocol = Protocol{}
		if i := slices.IndexFunc(parts, func(p Part) bool { return p.Name == class.Name }); i >= 0 {
			own.Protocol = parts[i].Protocol
		}
		if class.People != nil {
			own.Users = class.People
		}
		own.TemplateTokens = class.TemplateTokens
		own.Sent = class.Sent
		own.ColdAfter = class.ColdAfter
		own.Replayed = class.Replayed
		own.Figures = class.Figures
		levels = append(levels, own)
	}
	return levels
}

// InClass names a figure or a limit of one class, as in chat.ttft_p99. Without a class, it is the name itself.
func InClass(class, name string) string {
	if class == "" {
		return name
	}
	return class + "." + name
}

// SplitClass undoes InClass.
func SplitClass(qualified string) (class, name string) {
	dot := strings.LastIndexByte(qualified, '.')
	return qualified[:max(0, dot)], qualified[dot+1:]
}
