package llm

import (
	"net/http"
	"regexp"
	"strings"
)

// Servers share no codes for these causes, so they are told by their wording.
var (
	aboutKey  = anyOf(`\bkeys?\b`, `api.?key`, `\btoken\b`, `authenticat`, `authori[sz]`, `credential`, `^forbidden$`)
	aboutRate = anyOf(`rate.?limit`, `\bper (second|min|minute|hour|day)\b`, `\b[TR]P[MD]\b`)
	// The word "context" alone is not enough: Go servers say it of a timeout, and CUDA of a device.
	aboutContext = anyOf(
		`context.?(length|window|size|limit)`,
		`context.*\btokens\b`,
		`\btokens\b.*context`,
		`exceed\w* (the )?(\S+ )?context`,
		`max_model_len`,
		`max(imum)?.((allowed|model|sequence|seq|input|prompt|total).)*len`,
		`max(imum)? (number of |allowed |input |prompt |total )*tokens.*\d`,
		`(prompt|input|request|messages?|sequence|tokens)\W* (is |are |was )?too (long|large)`,
		`too many (input )?tokens`,
		`(prompt|input) (length|token count).*exceed`,
	)
	aboutLimit = anyOf(`max_\w*tokens`)
	tooHigh    = anyOf(
		`too (large|high|big)`, `at most`, `less than`, `not be greater`, `larger than`, `exceed`, `\babove\b`,
		`maximum\b.*\d`, `range`, `between`, `<=`, `> \d`,
	)
	otherBound = anyOf(`minimum`, `too (small|low)`, `at least`, `greater than`, `\bbelow\b`, `>=`)
	spentLimit = anyOf(`limit was reached`, `higher max_\w*tokens`)
	// Azure may bill a request that its filter refuses.
	aboutFilter = anyOf(`content.?(filter|policy|management)`, `ResponsibleAI`, `moderation`, `flagged`)
	// noCredit is for a code or a type. In a message, rate limits speak of quotas and billing too.
	noCredit   = anyOf(`insufficient_(quota|credit|balance|funds)`, `balance_exhausted`, `(usage|spend)_limit|billing`)
	aboutField = anyOf(`unsupported`, `not supported`, `unrecogni[sz]ed`, `unknown (field|name|param)`)
)

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)` + strings.Join(patterns, "|"))
}

// says reports whether the pattern is in anything that the server said.
func (f *Failure) says(pattern *regexp.Regexp) bool {
	return pattern.MatchString(f.Message) || pattern.MatchString(f.Param) || pattern.MatchString(f.Code)
}

// Unauthorized reports whether the server refused the key. A 403 may also be for the content, or the region.
func (f *Failure) Unauthorized() bool {
	if f.Status == http.StatusForbidden {
		return f.says(aboutKey)
	}
	return f.Status == http.StatusUnauthorized
}

// RateLimited reports whether the server refused the request because too much was asked of it too soon.
func (f *Failure) RateLimited() bool {
	switch {
	case f.Status == http.StatusRequestEntityTooLarge: // Groq's, for a limit on tokens
		return f.says(aboutRate)
	case f.Class == ErrorEvent: // a gateway has sent 200 before its provider refuses
		return f.Code == "429" || aboutRate.MatchString(f.Code)
	}
	return f.Status == http.StatusTooManyRequests && !f.shed
}

// OutOfCredit reports whether the account with the provider is empty or at its limit, which no wait mends.
func (f *Failure) OutOfCredit() bool {
	wantsPayment := f.Status == http.StatusPaymentRequired && f.RetryAfter == 0
	return wantsPayment || noCredit.MatchString(f.Code) || noCredit.MatchString(f.Type)
}

// LimitSpent reports whether the token limit ran out before any text, which OpenAI gives as an error.
func (f *Failure) LimitSpent() bool {
	refused := f.Status == http.StatusBadRequest || f.Class == ErrorEvent
	return refused && f.says(aboutLimit) && f.says(spentLimit)
}

// TooLong reports whether the server refused the request for the length of its prompt or of its token limit.
func (f *Failure) TooLong() bool {
	if f.RateLimited() || f.LimitSpent() {
		return false
	}
	if f.Status == http.StatusRequestEntityTooLarge {
		return true
	}
	if strings.Contains(f.Message, "too large to process") { // llama.cpp's embeddings, under status 500
		return true
	}
	refused := f.Status == http.StatusBadRequest || f.Status == http.StatusUnprocessableEntity
	// An event that gives no count tells of a server that is full, and not of this request.
	refusedLate := f.Class == ErrorEvent && strings.ContainsAny(f.Message, "0123456789")
	limitTooHigh := f.says(aboutLimit) && f.says(tooHigh)
	return (refused || refusedLate) && (f.says(aboutContext) || limitTooHigh)
}

// Crowded reports whether the request ran out of a context that it shared with others, as llama.cpp's slots do.
func (f *Failure) Crowded() bool {
	return !f.TooLong() && !f.Lasting() && f.says(aboutContext)
}

// Lasting reports whether the request would fail again, once Patiently has given up on it.
func (f *Failure) Lasting() bool {
	ourMistake := f.Status/100 == 4 && f.Status != http.StatusRequestTimeout
	return ourMistake || f.OutOfCredit() || f.asksToWait() || f.Class == OverBudget
}

// mayRefuseField reports whether a field that the failure names could be its cause.
func (f *Failure) mayRefuseField() bool {
	if f.RateLimited() || f.OutOfCredit() || f.Unauthorized() || f.TooLong() || f.LimitSpent() {
		return false
	}
	return f.Status/100 == 4 || f.says(aboutField)
}
