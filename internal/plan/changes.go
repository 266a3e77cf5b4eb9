package plan

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"infercard/internal/figure"
	"infercard/internal/llm"
	"infercard/internal/redact"
	"infercard/internal/results"
)

// Changes are what a profile's own table adds to its server's requests, such as an adapter, a priority or a tenant.
type Changes struct {
	Model   string
	Body    llm.Fields
	Headers map[string]string
	// Filled has the headers with their variables filled in, once collect has done that.
	Filled map[string]string
}

// requestKeys change every request of a server or, in a profile's table, of that profile.
var requestKeys = []string{"model", "body", "headers"}

// with adds a table's changes.
func (c Changes) with(own layer) Changes {
	var d draft
	d.Server.ServedName, d.Body, d.Headers = c.Model, c.Body, c.Headers
	for _, setting := range own {
		if slices.Contains(requestKeys, setting.name) {
			setting.apply(&d)
		}
	}
	return Changes{Model: d.Server.ServedName, Body: d.Body, Headers: d.Headers}
}

// String is for the protocol, which is published. So it has only a digest of the values, and none of a credential's.
func (c Changes) String() string {
	values := maps.Clone(c.Body)
	if values == nil {
		values = llm.Fields{}
	}
	for name, value := range c.Headers {
		values[http.CanonicalHeaderKey(name)] = cmp.Or(c.Filled[name], value)
	}
	names := slices.Sorted(maps.Keys(values))
	maps.DeleteFunc(values, func(name string, _ any) bool {
		return redact.IsCredential(strings.ReplaceAll(name, "-", "_"))
	})

	var model, fields string
	if c.Model != "" {
		model = "model " + c.Model
	}
	if len(names) > 0 {
		const digestLength = 6
		encoded, _ := json.Marshal(values) // the plan has checked them
		fields = strings.Join(names, " and ") + " #" + results.Checksum(encoded)[:digestLength]
	}
	return figure.Join(", ", model, fields)
}

// RequestChanges lists the pair's own, and then those of each class of each profile.
func (p Pair) RequestChanges() []Changes {
	all := []Changes{{Model: p.Server.ServedName, Body: p.Body, Headers: p.Headers}}
	for _, profile := range p.Profiles {
		for _, class := range profile.Classes() {
			all = append(all, class.Changes)
		}
	}
	return all
}
