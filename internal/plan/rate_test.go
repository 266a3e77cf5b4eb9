package plan

import (
	"strings"
	"testing"

	"infercard/internal/badinput"
)

func TestALevelOfTooManyRequestsIsRefused(t *testing.T) {
	_, err := ForURL(Flags{"url": "localhost:1", "rates": "1000", "duration": "1000h"})
	if !badinput.Is(err) || !strings.Contains(err.Error(), "lower the rate or the duration") {
		t.Errorf("got %v", err)
	}
	if _, err := ForURL(Flags{"url": "localhost:1", "rates": "1000", "duration": "1h"}); err != nil {
		t.Error(err)
	}
}
