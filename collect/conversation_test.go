package collect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/check"
	"infercard/internal/compare"
	"infercard/internal/redact"
	"infercard/internal/reproduce"
	"infercard/internal/results"
	"infercard/internal/sim"
)

// oneSecond takes exactly that for a reply of 4 tokens.
var oneSecond = sim.Config{TTFT: 700 * ms, ITL: 100 * ms}

const supportTable = `profiles = "support"; slo = { ttft_p99 = "2s" }; [profile.support]
system = 64; first_input = 48; input = 20; output = 4; turns = 4; pause = "4s"`

type chatMessage struct {
	Role, Content string
	ToolCalls     []any `json:"tool_calls"`
}

// A chatLog keeps the messages of each request that names a conversation.
type chatLog struct {
	mu       sync.Mutex
	ids      []string
	messages map[string][][]chatMessage
}

func (l *chatLog) watch(header string, next http.Handler) http.Handler {
	l.messages = map[string][][]chatMessage{}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		var asked struct{ Messages []chatMessage }
		if id := r.Header.Get(header); id != "" && json.Unmarshal(body, &asked) == nil {
			l.mu.Lock()
			if l.messages[id] == nil {
				l.ids = append(l.ids, id)
			}
			l.messages[id] = append(l.messages[id], asked.Messages)
			l.mu.Unlock()
		}
		next.ServeHTTP(w, r)
	})
}

func within(t *testing.T, what string, got, want, share float64) {
	t.Helper()
	if math.Abs(got-want) > share*want {
		t.Errorf("%s = %v, want %v within %v%%", what, got, want, 100*share)
	}
}

// passesCheck allows only the objection that every simulated run meets.
func (f *fixture) passesCheck() {
	f.t.Helper()
	report := check.Run(f.t.Context(), f.runs()[0].Dir, check.Graders{}, redact.New(""))
	if len(report.Problems) != 1 || !strings.Contains(report.Problems[0], "simulated") || report.Levels == 0 {
		f.t.Errorf("check: %+v", report)
	}
}

func TestPeopleObeyTheResponseTimeLaw(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(oneSecond))
		level := f.firstLevel(supportTable, `users = 50; duration = "400s"`)
		within(t, "turns a second", *level.RequestS, 10, 0.04)
		within(t, "requests in flight", *level.InFlightMean, 10, 0.04)
		within(t, "X × (R + Z)", *level.RequestS*(*level.E2E.Mean/1000+*level.PauseMeanS), 50, 0.02)
		if len(level.Warnings) > 0 {
			t.Errorf("warnings: %v", level.Warnings)
		}
		f.passesCheck()

		// Each turn number is a quarter of the requests, in both halves of the window.
		middle := (*level.WindowStartUS + *level.WindowEndUS) / 2
		var turns [2][5]float64
		begun := map[int]bool{}
		for r := range f.raw().Requests.All {
			begun[*r.Conversation] = true
			if r.Phase == results.InWindow {
				half := min(1, r.ScheduledUS/middle)
				turns[half][*r.Turn]++
				turns[half][0]++
			}
		}
		for half, counts := range turns {
			for turn := 1; turn <= 4; turn++ {
				within(t, fmt.Sprint("turn ", turn, " in half ", half), counts[turn]/counts[0], 0.25, 0.04)
			}
		}
		if *level.Finished+*level.Cut != len(begun) || *level.Abandoned != 0 || *level.Cut > 50 {
			t.Errorf("%d began, %d finished and %d were cut", len(begun), *level.Finished, *level.Cut)
		}
	})
}

func TestEveryMomentOfAUserIsAReplyOrAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(oneSecond))
		level := f.firstLevel(supportTable, `users = 20; duration = "200s"`)
		// A pause is stored with the turn after it, so the window's last part has pauses that no row holds.
		from, to := *level.WindowStartUS, *level.WindowStartUS+100e6
		accounted := 0
		for r := range f.raw().Requests.All {
			pauseBegan := r.ScheduledUS - results.OrZero(r.PauseUS)
			accounted += max(0, min(to, r.EndUS)-max(from, pauseBegan))
		}
		if want := 20 * (to - from); accounted != want {
			t.Errorf("replies, pauses and lag add up to %d µs, want %d", accounted, want)
		}
	})
}

func TestEachPromptIsTheLastWithItsReplyAndHitsAreIdeal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log chatLog
		f := newFixture(t, log.watch("X-Session-ID", sim.New(oneSecond)))
		level := f.firstLevel(supportTable, `users = 5; duration = "100s"`)
		for r := range f.raw().Requests.All {
			if r.Phase != results.InWindow {
				continue
			}
			want := sim.TemplateTokens + 64 + 48 + (*r.Turn-1)*(4+20)
			wholeBlocks := 64
			if *r.Turn > 1 {
				wholeBlocks = (*r.IdealTokens - sim.TemplateTokens) / 16 * 16
			}
			if *r.InputTokens != want || *r.CachedTokens != wholeBlocks {
				const unlike = "turn %d: %d in and %d cached, want %d and %d"
				t.Fatalf(unlike, *r.Turn, *r.InputTokens, *r.CachedTokens, want, wholeBlocks)
			}
		}
		last := log.messages[log.ids[10]][3]
		if len(last) != 8 || last[0].Role != "system" || last[6].Content != " word word word word" {
			t.Errorf("a fourth turn sent %+v", last)
		}
		if groups := level.ByTurn; len(groups) != 3 || *groups[1].InputTokens != 144 || groups[2].To != 4 {
			t.Errorf("by turn: %+v", groups)
		}
	})
}

func TestNoLevelFindsAnothersPrompts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(oneSecond))
		// With one turn there is no history to prime, so a level's first row is its first request.
		settings := []string{strings.Replace(supportTable, "turns = 4", "turns = 1", 1), `users = [1, 2]`}
		f.collect(settings...)
		f.options.Fresh = true
		f.collect(settings...)
		for _, run := range f.runs() {
			raw, _ := run.ReadRaw()
			seen := map[string]bool{}
			for r := range raw.Requests.All {
				const want = 64
				leaked := !seen[r.LevelID] && *r.CachedTokens != 0
				if leaked || r.Phase == results.InWindow && *r.CachedTokens != want {
					t.Errorf("%s: a request of the phase %s found %d tokens", r.LevelID, r.Phase, *r.CachedTokens)
				}
				seen[r.LevelID] = true
			}
		}
	})
}

func TestTheSearchFindsWhereTheCacheRunsOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// A conversation holds about 800 tokens, and reading them anew takes most of a second.
		f := newFixture(t, sim.New(sim.Config{TTFT: 50 * ms, ITL: 10 * ms, Prefill: ms, CacheTokens: 100 * 800}))
		p := f.collect(`profiles = "long"; [profile.long]`,
			`first_input = 704; input = 1; output = 1; turns = 96; pause = "20s"`,
			`slo = { ttft_p99 = "2s" }`).Explained[0]
		within(t, "max users", float64(*p.MaxUsers), 100, 0.1)
		if p.Answer.Cause != "cache-evicted" || !strings.Contains(p.Cause().Text, "the KV cache holds 80,000") {
			t.Errorf("the answer is %+v, of %+v", p.Answer, p.Findings)
		}
	})
}

func TestHitsThatAreLowForOneUserAreBlamedOnTheCacheOrTheTemplate(t *testing.T) {
	const table = `profiles = "c"; [profile.c]; system = 400; input = 400; output = 4; turns = 4; users = 1`
	rewritesHistory := func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			changed := fmt.Sprintf(`"role":"system"},{"content":"%d `, len(body))
			body = bytes.Replace(body, []byte(`"role":"system"},{"content":"`), []byte(changed), 1)
			r.Body = io.NopCloser(bytes.NewReader(body))
			next.ServeHTTP(w, r)
		})
	}
	for blame, server := range map[string]func() http.Handler{
		"prefix cache is off": func() http.Handler {
			return sim.New(sim.Config{TTFT: ms, ITL: ms, NoPrefixCache: true})
		},
		"may rewrite earlier turns": func() http.Handler { return rewritesHistory(sim.New(healthy)) },
	} {
		synctest.Test(t, func(t *testing.T) {
			p := newFixture(t, server()).collect(table).Explained[0]
			if p.Answer.Cause != "cache-unused" || !strings.Contains(p.Cause().Text, blame) {
				t.Errorf("want %q, got %+v", blame, p.Findings)
			}
		})
	}
}

func TestAFailedTurnEndsItsConversationAndCountsAgainstTheSLO(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := oneSecond
		config.Faults = map[string]int{sim.FaultHTTP: 25}
		f := newFixture(t, sim.New(config))
		level := f.firstLevel(supportTable, `users = 20`)
		ended := map[int]bool{}
		for r := range f.raw().Requests.All {
			if ended[*r.Conversation] {
				t.Errorf("conversation %d went on after a failure", *r.Conversation)
			}
			ended[*r.Conversation] = r.HasFailed()
		}
		if level.Verdict != "fail" || *level.Abandoned != *level.Failed+*level.FailedOutside {
			t.Errorf("%s, with %d abandoned and %d failed", level.Verdict, *level.Abandoned, *level.Failed)
		}
	})
}

func TestAConversationEndsAtTheLastTurnThatFits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(sim.Config{MaxLen: 4096}))
		c := f.collect(`profiles = ["conversation", "agent"]; users = 2; duration = "200s"`)
		level := c.Explained[0].Levels[0]
		if *level.Failed != 0 || len(level.ByTurn) != 2 || c.Explained[1].Status != results.Skipped {
			t.Errorf("%+v, and agent is %s", level.ByTurn, c.Explained[1].Status)
		}
		expect(t, level, map[string]float64{"left_out_share": 1.0 / 3})
	})
}

func TestTheBuiltInConversationHasItsStatedMeans(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(sim.Config{TokensPerChunk: 175}))
		level := f.firstLevel(`profiles = "conversation"; users = 30; duration = "300s"`)
		within(t, "mean prompt", *level.InputTokensMean, 2674, 0.03)
		within(t, "lower ideal", *level.IdealLeastShare, 0.525, 0.03)
		within(t, "upper ideal", *level.IdealShare, 0.612, 0.03)
	})
}

func TestALoggedConversationSendsItsToolTurnsAndTheServersReplies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log chatLog
		f := newFixture(t, log.watch("X-Route", sim.New(healthy)))
		record := `{"messages": [{"role": "system", "content": "Be brief."},
			{"role": "user", "content": "Weather?"},
			{"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "weather"}}]},
			{"role": "tool", "tool_call_id": "1", "content": "Rain"},
			{"role": "assistant", "content": "It rains"},
			{"role": "user", "content": "Thanks"}, {"role": "assistant", "content": "Bye"}]}`
		write(t, filepath.Join(f.options.Cache, "chats.jsonl"), record)
		c := f.collect(`conversation_header = "X-Route"; profiles = "logged"; [profile.logged]`,
			`replay = { file = "chats.jsonl", conversations = true, recorded_lengths = true }; pause = "1s"; users = 2`)
		sent := log.messages[log.ids[3]]
		lengths := []int{len(sent[0]), len(sent[1]), len(sent[2])}
		last := sent[2]
		if !slices.Equal(lengths, []int{2, 4, 6}) || len(last[2].ToolCalls) != 1 || last[4].Content != " word word" {
			t.Errorf("sent %+v", sent)
		}
		other := log.messages[log.ids[4]][0]
		if other[0].Content != last[0].Content || other[1].Content == last[1].Content {
			t.Errorf("two conversations should share the system prompt alone: %+v and %+v", other, last)
		}
		plan := reproduce.Plan(c.Judged, nil)
		if !strings.Contains(plan, "conversations = true") || !strings.Contains(plan, `pause = "1s"`) {
			t.Error(plan)
		}
		f.passesCheck()
	})
}

func TestAPauseOutlastsTheServersKeepAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(healthy))
		f.server.CloseIdleAfter(5 * time.Second)
		const slow = `profiles = "c"; [profile.c]; input = 9; output = 2; pause = "6s"; users = 1; duration = "10m"`
		level := f.firstLevel(slow)
		if *level.Requests < 50 || *level.Failed+*level.FailedOutside > 0 {
			t.Errorf("%d of %d failed: %s", *level.Failed, *level.Requests, level.FirstError)
		}
	})
}

func TestPeopleAreNeverComparedWithUsersWhoDoNotPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(healthy))
		f.options.Fresh = true
		const table = `profiles = "p"; [profile.p]; input = 20; output = 4; users = 2; duration = "10s"`
		plain, paused := f.collect(table), f.collect(table, `pause = "1s"`)
		comparison := compare.Runs(compare.NewRun(plain.Judged), compare.NewRun(paused.Judged))
		if pair := comparison.Profiles[0]; len(pair.Verdicts)+len(pair.Levels) > 0 {
			t.Errorf("%+v", pair)
		}
	})
}
