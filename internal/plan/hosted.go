package plan

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"infercard/internal/badinput"
	"infercard/internal/results"
)

const tokenPriceForm = "USD for a million tokens, such as input=0.15,output=0.60"

// tokenPrice takes a table, or a flag's NAME=VALUE,NAME=VALUE.
func tokenPrice(value any) (price results.TokenPrice, err error) {
	given, isTable := value.(table)
	if written, isText := value.(string); isText {
		given = table{}
		for part := range strings.SplitSeq(written, ",") {
			name, rate, hasRate := strings.Cut(part, "=")
			if !hasRate {
				return price, wrong(value, tokenPriceForm)
			}
			given[strings.TrimSpace(name)] = strings.TrimSpace(rate)
		}
	} else if !isTable {
		return price, wrong(value, tokenPriceForm)
	}
	fields := map[string]**float64{
		"input":        &price.Input,
		"cached_input": &price.CachedInput,
		"cache_write":  &price.CacheWrite,
		"output":       &price.Output,
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		field := fields[strings.ReplaceAll(name, "-", "_")]
		if field == nil {
			suggestion := badinput.Suggest(name, slices.Sorted(maps.Keys(fields)))
			return price, fmt.Errorf("unknown key %s; %s", name, suggestion)
		}
		rate, isNumber := number(given[name])
		if !isNumber || rate < 0 || math.IsInf(rate, 0) || math.IsNaN(rate) {
			return price, fmt.Errorf("%s %w", name, wrong(given[name], "a number of 0 or more"))
		}
		*field = &rate
	}
	if price.Input == nil || price.Output == nil {
		return price, errors.New("needs both input and output, in " + tokenPriceForm + "; for embeddings, output is 0")
	}
	return price, nil
}

// headers never shows a value.
func headers(value any) (map[string]string, error) {
	given, isTable := value.(table)
	if !isTable {
		return nil, errors.New(`needs a table, such as { X-Team = "search" }`)
	}
	read := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		written, isText := given[name].(string)
		if !httpguts.ValidHeaderFieldName(name) || !isText || !httpguts.ValidHeaderFieldValue(written) {
			return nil, fmt.Errorf("%q needs a name without spaces, and one line of text in quotes", name)
		}
		read[name] = written
	}
	return read, nil
}

func (s *source) checkTokenPrice(pair Pair, place string) {
	switch {
	case !pair.TokenPrice.IsSet():
	case pair.URL == "":
		s.addf(place, "is for an API; give its url, or give this machine a price by the hour")
	case pair.Hardware.Price != nil || pair.Hardware.GPUs > 0:
		s.addf(place, "is for an API, and price and gpus are for a machine; keep one kind")
	}
}
