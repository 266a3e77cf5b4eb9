package llm

import (
	"strings"
	"testing"
	"time"
)

func TestOnlyAnEmptyAccountIsNotWaitedFor(t *testing.T) {
	for members, isEmpty := range map[string]bool{
		`"type":"insufficient_quota","code":"unheard_of"`: true,
		`"code":"credit_balance_exhausted"`:               true,
		`"code":"organization_usage_limit_exceeded"`:      true,
		`"type":"tokens","code":"rate_limit_exceeded"`:    false,
	} {
		failure := bodyFailure(HTTPError, []byte(`{"error":{"message":"Over your quota",`+members+`}}`))
		failure.Status, failure.RetryAfter = 429, time.Second
		if failure.asksToWait() == isEmpty || strings.Contains(failure.Error(), "billing") != isEmpty {
			t.Errorf("%s: %v", members, failure)
		}
	}
}
