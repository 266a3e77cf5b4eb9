package badinput

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestMarkSurvivesWrapping(t *testing.T) {
	err := errors.Join(io.ErrClosedPipe, fmt.Errorf("pair: %w", Errorf("file: %w", io.EOF)))
	if !Is(err) || !errors.Is(err, io.EOF) || Is(io.EOF) || Mark(nil) != nil {
		t.Error("the mark must follow the error, and only that error")
	}
}

func TestSuggest(t *testing.T) {
	for name, want := range map[string]string{
		"Mode":        `did you mean "model"?`,
		"temperature": "use one of: hardware, model",
	} {
		if got := Suggest(name, []string{"model", "hardware"}); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
