package main

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"infercard/internal/results"
	"infercard/internal/sim"
)

// planted holds a random secret for each place, by the place's name.
type planted struct {
	random  *rand.Rand
	secrets map[string]string
}

func plant(seed uint64) planted { return planted{rand.New(rand.NewPCG(seed, 1)), map[string]string{}} }

// fill replaces each ${place} with its secret. $$ stands for a dollar sign.
func (p planted) fill(text string) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return os.Expand(text, func(place string) string {
		if place == "$" {
			return "$"
		}
		for len(p.secrets[place]) < 34 {
			p.secrets[place] += string(alphabet[p.random.IntN(len(alphabet))])
		}
		return p.secrets[place]
	})
}

func (p planted) findIn(t *testing.T, written map[string]string) {
	t.Helper()
	for where, text := range written {
		for place, secret := range p.secrets {
			encoded := base64.StdEncoding.EncodeToString([]byte(secret[3:15]))
			for _, sign := range []string{secret[:10], secret[24:], encoded} {
				if strings.Contains(text, sign) {
					t.Errorf("%s holds the secret of %s", where, place)
				}
			}
		}
	}
}

// written reads every file of the results and the site, and every row of the tables.
func (f *folder) written() map[string]string {
	texts := map[string]string{}
	for _, root := range []string{defaultResults, "public"} {
		_ = filepath.WalkDir(filepath.Join(f.dir, root), func(path string, _ fs.DirEntry, _ error) error {
			data, _ := os.ReadFile(path)
			texts[path] = string(data)
			return nil
		})
	}
	for _, stored := range f.runs() {
		raw, err := stored.ReadRaw()
		if err != nil {
			f.t.Fatal(err)
		}
		rows, err := json.Marshal([]any{stored, raw, slices.Collect(raw.Requests.All)})
		if err != nil {
			f.t.Fatal(err)
		}
		texts["the rows of "+stored.Dir] = string(rows)
	}
	return texts
}

// refusing serves as the simulator does, but for the requests to which refusal gives a message.
func refusing(t *testing.T, config sim.Config, refusal func(path, body string) string) string {
	healthy := sim.New(config)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		message := refusal(r.URL.Path, string(body))
		switch {
		case message == "":
			healthy.ServeHTTP(w, r)
		case r.Method == http.MethodGet:
			_, _ = io.WriteString(w, message)
		default:
			http.Error(w, fmt.Sprintf(`{"error":{"message":%q}}`, message), http.StatusBadRequest)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

const judgedTask = "prompt='{{q}}'\nscorer='command'\ncommand=['sh','judge.sh']\n[dataset]\n"

const planWithSecrets = `
profiles = ["chat-16-4"]
users = [2]
start = "burst"
requests = 24
tasks = ["judged.toml", "exact.toml"]
[attach.near]
url = "URL"
key_env = "ACME"
labels = { rerun = "${a}" }
body = { api_key = "${body}", extra = { pass = "${nested}", tenant = "${unnamed}" } }
[attach.near.headers]
Authorization = "Token $${SCHEME}"
Cookie = "session=$${CRUMB}; theme=dark"
X-Auth = "${named}"
X-Team = "team ${plain}"
[attach.far]
url = "URL"
key_env = "OTHER"
`

func TestNoSecretIsWritten(t *testing.T) {
	f := newFolder(t)
	p := plant(1)
	f.write("token", p.fill("${hub}"))
	f.env = append(f.env, "HF_TOKEN=", "HF_TOKEN_PATH="+filepath.Join(f.dir, "token"))
	f.env = append(f.env, strings.Fields(p.fill("ACME=${a} OTHER=${b} SCHEME=${c} CRUMB=${d} OPENAI_API_KEY=${e}"))...)
	plan := p.fill(planWithSecrets)
	var echoes []string
	for _, secret := range p.secrets {
		echoes = append(echoes, secret, base64.StdEncoding.EncodeToString([]byte(secret)), secret[:20], secret[14:])
	}
	slices.Sort(echoes)
	all := strings.Join(echoes, " ")

	config := quick
	config.ITL = 0
	config.Model = p.fill("model-${a}")
	config.Reply = func(string) string { return all }
	var asked atomic.Int64
	url := refusing(t, config, func(path, body string) string {
		isOfTheLoad := strings.Contains(body, `"max_tokens":4,`)
		switch {
		case path == "/version":
			return p.fill(`{"version":"1.0+${c}"}`)
		case strings.Contains(body, "refused"), isOfTheLoad && asked.Add(1) > 8:
			return all[asked.Add(97)%int64(len(all)/2):]
		}
		return ""
	})
	f.write("infercard.toml", strings.ReplaceAll(plan, "URL", url))
	f.write("judged.toml", judgedTask+"file='one.csv'")
	f.write("exact.toml", "prompt='{{q}}'\nscorer='exact'\n[dataset]\nfile='two.csv'")
	f.write("one.csv", "q,answer\nfirst,1\n")
	f.write("two.csv", "q,answer\nfirst,1\nrefused,2\n")
	const why = `echo "{\"correct\": false, \"why\": \"saw $OPENAI_API_KEY $ACME $OTHER $CRUMB\"}"`
	f.write("judge.sh", why)

	do := func(code int, line string) {
		stdout, stderr := f.run(code, line)
		written := f.written()
		written["the output of "+line] = stdout + stderr
		p.findIn(t, written)
	}
	do(exitFailed, "collect --pair near")
	stored := f.runs()[0]
	raw, _ := stored.ReadRaw()
	contains(t, stored.Run.Model, "REDACTED")
	contains(t, stored.Run.Error, "REDACTED")
	contains(t, fmt.Sprint(slices.Collect(raw.Requests.All)), "REDACTED")
	contains(t, raw.Samples[0].Why, "saw REDACTED")
	contains(t, raw.Replies["exact"][0].Response, "REDACTED")

	do(exitDone, "score near --task judged.toml")
	f.write("judge.sh", why+" >&2; exit 1")
	do(exitFailed, "score near --task judged.toml")
	do(exitDone, "show near --wrong")
	do(exitDone, "show near --json")
	do(exitDone, "render")
}

func TestNoSecretOfALaunchIsWritten(t *testing.T) {
	f := newFolder(t)
	p := plant(2)
	self, _ := os.Executable()
	plan := p.fill(`
profiles = ["chat-16-4"]
users = [1]
start = "burst"
requests = 4
[model.m.engine]
name = "simulator"
env = { REDIS_PASS = "${variable}", OURS = "${unknown variable}" }
args = { licence = "${unknown}", redis-pass = "${flag}", transfer = { password = "${json}" } }
command = ["sh", "-c", 'exec "$$0" simulate --ttft 5ms --itl 1ms --port "$$1"', "SELF", "{port}",
  "--otlp-headers", "x-team=${header}", "--cache", "redis://${user}:${password}@cache.test/0?sig=${query}"]
`)
	plan = strings.ReplaceAll(plan, "SELF", self)
	runsAfter := func(plan string) int {
		f.write("infercard.toml", plan)
		stdout, stderr := f.run(exitDone, "collect")
		p.findIn(t, map[string]string{"the output": stdout + stderr})
		return len(f.runs())
	}
	runsAfter(plan)
	f.run(exitDone, "render")
	p.findIn(t, f.written())
	if runsAfter(strings.Replace(plan, p.secrets["flag"], p.fill("${rotated}"), 1)) != 1 {
		t.Error("a new credential made a new setup")
	}
	if runsAfter(strings.Replace(plan, p.secrets["unknown"], p.fill("${other}"), 1)) != 2 {
		t.Error("two values that are withheld made one setup")
	}
}

func TestAPrivateTaskPublishesVerdictsOnly(t *testing.T) {
	f := newFolder(t)
	p := plant(3)
	config := quick
	config.Reply = func(string) string { return p.secrets["gold"] }
	f.write("own.toml", "prompt='{{q}}'\nscorer='exact'\n[dataset]\nfile='own.csv'\nprivate=true")
	f.write("own.csv", p.fill("q,answer\n${question},${gold}\nrefused ${second},2\n"))
	url := refusing(t, config, func(_, body string) string {
		if strings.Contains(body, "refused") {
			return "cannot answer " + body
		}
		return ""
	})
	stdout, stderr := f.run(exitFailed, "collect --task own.toml --url", url)
	contains(t, f.runs()[0].Run.Error, "HTTP 400", "withheld")
	f.run(exitDone, "render")
	written := f.written()
	written["the output"] = stdout + stderr
	p.findIn(t, written)
}

func TestAReplyIsPaidForOnce(t *testing.T) {
	for _, private := range []bool{false, true} {
		for name, judge := range map[string]string{"killed": "kill -9 $PPID", "failed": "exit 1"} {
			t.Run(fmt.Sprint(name, private), func(t *testing.T) {
				f := newFolder(t)
				var asked atomic.Int64
				config := quick
				config.Reply = func(string) string { return "zorb" }
				url := refusing(t, config, func(_, body string) string {
					asked.Add(int64(strings.Count(body, "riddle")))
					return ""
				})
				f.write("own.toml", fmt.Sprint(judgedTask, "file='q.csv'\nprivate=", private))
				f.write("q.csv", "q,answer\nriddle 1,1\nriddle 2,2\n")
				f.write("judge.sh", judge)
				line := "collect --task own.toml --concurrency 1 --url " + url
				_ = f.start(line).Wait()
				f.write("judge.sh", `echo '{"correct": true}'`)
				f.run(exitDone, line)
				stored := f.runs()[0]
				raw, _ := stored.ReadRaw()
				keepsReplies := len(raw.Replies["own"]) > 0
				if asked.Load() != 2 || results.OrZero(stored.Scores[0].Score) != 1 || keepsReplies == private {
					t.Errorf("asked %d times, and kept %d replies", asked.Load(), len(raw.Replies["own"]))
				}
			})
		}
	}
}

func TestAnEditCannotPublishThePlansKey(t *testing.T) {
	const key = "plain-key-9f8e7d6c"
	f := newFolder(t)
	f.run(exitDone, oneLevel, "--url", serve(t, quick))
	f.env = append(f.env, "INFERCARD_API_KEY="+key)
	for _, flag := range []string{"--note", "--retract", "--accept", "--hardware"} {
		_, stderr := f.run(exitBadInput, "edit", f.runs()[0].Dir, flag, "used "+key)
		contains(t, stderr, flag, "looks like a key")
	}
}
