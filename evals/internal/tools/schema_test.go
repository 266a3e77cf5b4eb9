package tools

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"infercard/internal/results"
)

func offering(parameters string) (Offered, error) {
	return ParseOffered(`[{"name": "f", "parameters": ` + parameters + `}, {"name": "bare"}]`)
}

func TestACallIsHeldToItsWholeSchema(t *testing.T) {
	offered, err := offering(`{"type": "object", "$defs": {"code": {"type": "string", "pattern": "^[A-Z]{3}$"}},
		"properties": {"to": {"$ref": "#/$defs/code"}, "seats": {"type": "integer", "maximum": 9}}}`)
	if err != nil {
		t.Fatal(err)
	}
	for call, fits := range map[results.ToolCall]bool{
		{Name: "f", Arguments: `{"to": "OSL", "seats": 2.0}`}: true,
		{Name: "f", Arguments: `{"to": "Oslo"}`}:              false,
		{Name: "f", Arguments: `{"seats": 1e999999999}`}:      false,
		{Name: "bare", Arguments: `{"any": 1}`}:               true,
		{Name: "bare", Arguments: `null`}:                     false,
		{Name: "other", Arguments: `{}`}:                      false,
	} {
		if err := offered.Validate([]results.ToolCall{call}); (err == nil) != fits {
			t.Errorf("%v: got %v", call, err)
		}
	}
}

func TestASchemaThatIsBrokenOrPointsElsewhereIsRefused(t *testing.T) {
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte("{}"), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, parameters := range []string{`{"type": "text"}`, `{"$ref": "file://` + file + `"}`} {
		if _, err := offering(parameters); err == nil || !strings.Contains(err.Error(), "the parameters of f") {
			t.Errorf("%s: got %v", parameters, err)
		}
	}
}
