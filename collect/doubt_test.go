package collect

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/sim"
)

// edited serves the simulator, with each request's body and each piece of its stream changed.
func edited(config sim.Config, request, stream func([]byte) []byte) http.Handler {
	server := sim.New(config)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if request != nil {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(request(body)))
		}
		server.ServeHTTP(editedStream{w, stream}, r)
	})
}

type editedStream struct {
	http.ResponseWriter
	edit func([]byte) []byte
}

func (w editedStream) Flush() { w.ResponseWriter.(http.Flusher).Flush() }

func (w editedStream) Write(data []byte) (int, error) { return w.ResponseWriter.Write(w.edit(data)) }

func replacing(pattern, with string) func([]byte) []byte {
	return func(data []byte) []byte { return regexp.MustCompile(pattern).ReplaceAll(data, []byte(with)) }
}

func TestTokensThatTheStreamCannotAccountForEarnNoPass(t *testing.T) {
	for _, itl := range []time.Duration{80 * ms, 10 * ms} {
		synctest.Test(t, func(t *testing.T) {
			config := sim.Config{TTFT: 50 * ms, ITL: itl, HiddenShare: 0.6}
			f := newFixture(t, edited(config, nil, replacing(`"reasoning_tokens":\d+`, `"other":0`)))
			p := f.collect(`profiles = "p-32-25"; duration = "9s"`).Profiles[0]
			expectVerdict(t, p.Levels[0], judge.Unknown, "unaccounted-tokens")
			if p.MaxUsers != nil || judge.Peak(p.Levels) != nil || !strings.Contains(p.Reason, "Turn thinking off") {
				t.Errorf("got %s", results.MarshalRow(p))
			}
		})
	}
}

func TestAStepsTokensCountAlikeInOneEventOrSeveral(t *testing.T) {
	for _, tokens := range []int{2, 3} {
		synctest.Test(t, func(t *testing.T) {
			config := sim.Config{TTFT: 50 * ms, ITL: 40 * ms, TokensPerChunk: tokens}
			event := `(data: .*"content":")(?: word){` + strconv.Itoa(tokens) + `}(".*\n\n)`
			f := newFixture(t, edited(config, nil, replacing(event, strings.Repeat("$1 word$2", tokens))))
			level := f.firstLevel(`profiles = "p-32-42"`, smallBurst)
			expect(t, level, map[string]float64{"tok_s_user": 25, "tokens_per_chunk": 1})
			expectVerdict(t, level, judge.Pass, "packed-chunks")
		})
	}
}

func TestAReplayGetsFreshPromptsWhereNoSaltKeepsThemFromTheCache(t *testing.T) {
	hiding := map[string]string{
		"the engine": sim.OwnedBy, "the engine and its hits": sim.OwnedBy + "|cached_tokens", "": "^$",
	}
	for hidden, pattern := range hiding {
		synctest.Test(t, func(t *testing.T) {
			config := sim.Config{TTFT: 50 * ms, ITL: 10 * ms, Prefill: 30 * ms}
			f := newFixture(t, edited(config, replacing("cache_salt", "unread"), replacing(pattern, "other")))
			var prompts string
			for i := range 4 {
				prompts += fmt.Sprintf("{\"prompt\": %q}\n", strings.Repeat(fmt.Sprint(" w", i), 96))
			}
			write(t, filepath.Join(f.options.Cache, "prompts.jsonl"), prompts)
			const profile = `[profile.mine]; replay = "prompts.jsonl"; output = 8`
			level := f.firstLevel(`profiles = "mine"; users = 1; duration = "40s"; warmup = "20s"`, profile)
			if level.Verdict != judge.Fail || *level.TTFT.P50 < 2900 {
				t.Errorf("hiding %q: %q at %v ms\n%s", hidden, level.Verdict, *level.TTFT.P50, f.output())
			}
		})
	}
}

// slowing adds to each wait what the function gives for the seconds since the first reply of 16 tokens was asked for.
func slowing(added func(seconds float64) float64) http.Handler {
	server := sim.New(sim.Config{TTFT: 200 * ms, ITL: 10 * ms})
	began := sync.OnceValue(time.Now)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if bytes.Contains(body, []byte(`"max_tokens":16`)) {
			seconds := added(time.Since(began()).Seconds())
			select {
			case <-time.After(time.Duration(seconds * float64(time.Second))):
			case <-r.Context().Done():
			}
		}
		server.ServeHTTP(w, r)
	})
}

func TestAWindowThatIsNotSteadyIsMeasuredForLonger(t *testing.T) {
	for name, c := range map[string]struct {
		added   func(float64) float64
		verdict string
		levels  int
	}{
		"until it fails":   {func(s float64) float64 { return 0.05 * s }, judge.Fail, 3},
		"until it settles": {func(s float64) float64 { return 0.05 * min(s, 12) }, judge.Pass, 2},
		"but only twice":   {func(s float64) float64 { return 0.02 * s }, judge.Unknown, 3},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, slowing(c.added))
			level := f.firstLevel(`profiles = "p-20-16"; users = 12; duration = "9s"`)
			if measured := len(f.runs()[0].Levels); level.Verdict != c.verdict || measured != c.levels {
				t.Errorf("%s: %q after %d levels\n%s", name, level.Verdict, measured, f.output())
			}
		})
	}
}

func TestAMissingCachedCountIsAMiss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var replies atomic.Int64
		f := newFixture(t, edited(healthy, nil, func(data []byte) []byte {
			if !bytes.Contains(data, []byte(`"cached_tokens":0`)) {
				return data
			}
			hits := []string{`"cached_tokens":4`, `"other":0`}[min(1, replies.Add(1)%4)]
			return replacing(`"cached_tokens":0`, hits)(data)
		}))
		expect(t, f.firstLevel(`profiles = "p-32-16"`, smallBurst), map[string]float64{"cached_tokens_mean": 1})
	})
}
