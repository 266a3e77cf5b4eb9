package process

import (
	"bytes"
	"context"
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"infercard/internal/badinput"
)

func start(t *testing.T, stateDir, script string) *Server {
	t.Helper()
	s, err := Start(Config{
		Argv:     []string{"sh", "-c", script},
		Env:      []string{"WORD=up"},
		StateDir: stateDir,
		Name:     "a/b c",
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Stop)
	return s
}

func awaitLog(t *testing.T, s *Server, text string) {
	t.Helper()
	err := s.WaitReady(t.Context(), time.Minute, func(context.Context) error {
		if !bytes.Contains(s.Log(), []byte(text)) {
			return errors.New("not yet")
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestStopEndsTheWholeGroup(t *testing.T) {
	for name, script := range map[string]string{
		"grandchild":              `sleep 600 & echo $WORD; wait`,
		"child ignores TERM":      `trap "" TERM; echo $WORD; sleep 600`,
		"grandchild ignores TERM": `(trap "" TERM; echo $WORD; sleep 600) & wait`,
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			s := start(t, dir, script)
			s.grace = 100 * time.Millisecond
			awaitLog(t, s, "up")
			s.Stop()
			s.Stop()
			files, _ := os.ReadDir(dir)
			if groupLives(s.PID()) || !s.hasExited() || len(files) != 1 {
				t.Errorf("left behind: group %v, files %v", groupLives(s.PID()), files)
			}
		})
	}
}

func TestStopAsksFirst(t *testing.T) {
	s := start(t, t.TempDir(), `trap "sleep 0.1; echo tidied; exit" TERM; echo up; while :; do sleep 0.05; done`)
	awaitLog(t, s, "up")
	s.Stop()
	if !bytes.Contains(s.Log(), []byte("tidied")) {
		t.Errorf("log: %s", s.Log())
	}
}

func TestStartRefusesBadInput(t *testing.T) {
	for want, config := range map[string]Config{
		"empty":          {},
		"put it on PATH": {Argv: []string{"infercard-absent"}},
		"was not found":  {Argv: []string{"./absent"}},
		"no such folder": {Argv: []string{"sh"}, Dir: "absent"},
	} {
		config.StateDir = t.TempDir()
		_, err := Start(config)
		files, _ := os.ReadDir(config.StateDir)
		if !badinput.Is(err) || !strings.Contains(err.Error(), want) || len(files) > 0 {
			t.Errorf("want %q, got %v and files %v", want, err, files)
		}
	}
}

func TestWaitReadyFails(t *testing.T) {
	refuse := func(context.Context) error { return errors.New("refused") }
	rejectKey := func(context.Context) error { return badinput.Errorf("wrong key") }
	hang := func(ctx context.Context) error {
		<-ctx.Done()
		return ctx.Err()
	}
	for _, c := range []struct {
		script  string
		timeout time.Duration
		ready   func(context.Context) error
		want    []string
	}{
		{
			script:  `echo up; sleep 0.3; seq 30; printf 'no\033memory'; exit 3`,
			timeout: time.Hour,
			ready:   hang,
			want:    []string{"exit status 3", "ends:\n  12\n", "no memory"},
		},
		{
			script:  `echo up; sleep 600`,
			timeout: 200 * time.Millisecond,
			ready:   refuse,
			want:    []string{"not ready after 200ms: refused", "\n  up"},
		},
		{
			script:  `echo up; sleep 600`,
			timeout: time.Hour,
			ready:   rejectKey,
			want:    []string{"wrong key"},
		},
	} {
		s := start(t, t.TempDir(), c.script)
		for len(s.Log()) == 0 {
			time.Sleep(5 * time.Millisecond)
		}
		err := s.WaitReady(t.Context(), c.timeout, c.ready)
		for _, want := range c.want {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("want %q in %v", want, err)
			}
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	s := start(t, t.TempDir(), "sleep 600")
	if err := s.WaitReady(ctx, time.Hour, refuse); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestLongLogKeepsItsStartAndEnd(t *testing.T) {
	s := start(t, t.TempDir(), "echo first; head -c "+strconv.Itoa(2*maxLogBytes)+" /dev/zero; echo last")
	<-s.Exited()
	log := string(s.Log())
	if len(log) != maxLogBytes || !strings.HasPrefix(log, "first") || !strings.HasSuffix(log, "last\n") {
		t.Errorf("got %d bytes", len(log))
	}
	if syscall.Kill(s.PID(), 0) == nil {
		t.Error("the server was not reaped")
	}
}
