package plan

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func readBodyPlan(t *testing.T, top, entry string, flags Flags) (*Plan, error) {
	path := filepath.Join(t.TempDir(), DefaultPath)
	written := top + "\n[attach.a]\nurl = 'localhost:1'\n" + entry
	if err := os.WriteFile(path, []byte(written), 0o644); err != nil {
		t.Fatal(err)
	}
	return Read(path, flags)
}

func TestBodyMergesFieldByField(t *testing.T) {
	const top = "ignore_eos = false\nbody = { a = 1, b = false, remove = ['c', 'd'] }"
	for want, flags := range map[string]Flags{
		`{"a":null,"b":false,"c":2,"d":null,"ignore_eos":null}`: nil,
		`{"a":null,"b":false,"c":2,"d":null}`:                   {"ignore_eos": true},
	} {
		p, err := readBodyPlan(t, top, "body = { c = 2, remove = 'a' }", flags)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := json.Marshal(p.Pairs[0].Body); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestBodyMistakes(t *testing.T) {
	for written, want := range map[string]string{
		`{ remove = ["max_tokens"] }`: "max_tokens cannot be changed here; set a profile's output",
		`{ messages = [] }`:           "messages cannot be changed here",
		`{ a = 1, remove = ["a"] }`:   "a is both set and removed",
		`{ a = { b = nan } }`:         "a holds nan or inf",
		`{ remove = true }`:           "remove needs a list",
		`"a"`:                         "needs a table",
	} {
		_, err := readBodyPlan(t, "", "body = "+written, nil)
		if err == nil || !strings.Contains(err.Error(), "attach.a.body: "+want) {
			t.Errorf("%s: got %v", written, err)
		}
	}
}
