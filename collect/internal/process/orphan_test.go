package process

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"infercard/internal/badinput"
)

const collectVariable = "INFERCARD_TEST_COLLECT_IN"

// TestMain can play a collect that takes a lock, starts a server and waits to be killed.
func TestMain(m *testing.M) {
	dir := os.Getenv(collectVariable)
	if dir == "" {
		m.Run()
		return
	}
	release, err := Lock(dir, "pair")
	if err != nil {
		panic(err)
	}
	defer release()
	s, err := Start(Config{Argv: []string{"sh", "-c", "sleep 60 & wait"}, StateDir: dir})
	if err != nil {
		panic(err)
	}
	defer s.Stop()
	fmt.Println(s.PID())
	time.Sleep(time.Minute)
}

func expectStopped(t *testing.T, dir string, want int) {
	t.Helper()
	if got, err := StopOrphans(dir); got != want || err != nil {
		t.Errorf("stopped %d, want %d; %v", got, want, err)
	}
}

func TestKilledCollect(t *testing.T) {
	dir := t.TempDir()
	collect := exec.Command(os.Args[0])
	collect.Env = append(os.Environ(), collectVariable+"="+dir)
	output, _ := collect.StdoutPipe()
	if err := collect.Start(); err != nil {
		t.Fatal(err)
	}
	var server int
	if _, err := fmt.Fscan(output, &server); err != nil {
		t.Fatal(err)
	}
	expectStopped(t, dir, 0)
	if _, err := Lock(dir, "pair"); !errors.Is(err, ErrBusy) {
		t.Errorf("locked twice: %v", err)
	}

	_ = collect.Process.Kill()
	_ = collect.Wait()
	for _, key := range []string{"pair", "pair", "../another"} {
		release, err := Lock(dir, key)
		if err != nil {
			t.Errorf("%s: %v", key, err)
			continue
		}
		release()
	}
	if !groupLives(server) {
		t.Fatal("the server is gone too early")
	}
	expectStopped(t, dir, 1)
	if groupLives(server) {
		t.Error("the orphan lives")
	}
	expectStopped(t, dir, 0)
	expectStopped(t, filepath.Join(dir, "absent"), 0)
}

func TestStrangerWithARecordedPIDIsSpared(t *testing.T) {
	stranger := start(t, t.TempDir(), "sleep 600")
	dir := t.TempDir()
	for _, suffix := range []string{ownedSuffix, inheritedSuffix} {
		path := filepath.Join(dir, "old"+suffix)
		if err := os.WriteFile(path, fmt.Appendln(nil, stranger.PID()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	expectStopped(t, dir, 0)
	files, _ := os.ReadDir(dir)
	if !groupLives(stranger.PID()) || len(files) > 0 {
		t.Errorf("the stranger must live, and the record go: %v", files)
	}
}

func TestCheckPortFree(t *testing.T) {
	port, err := FreePort()
	if err != nil {
		t.Fatal(err)
	}
	// As llama.cpp listens: binding would fail while its closed connections linger.
	config := net.ListenConfig{Control: func(_, _ string, raw syscall.RawConn) error {
		return raw.Control(func(fd uintptr) {
			_ = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_REUSEADDR, 0)
			_ = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_REUSEPORT, 1)
		})
	}}
	listener, err := config.Listen(t.Context(), "tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		t.Fatal(err)
	}
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	served, _ := listener.Accept()
	if !badinput.Is(CheckPortFree(port)) || !badinput.Is(CheckPortFree(70000)) {
		t.Error("a busy or impossible port is free")
	}
	if err := errors.Join(served.Close(), client.Close(), listener.Close()); err != nil {
		t.Error(err)
	}
	if err := CheckPortFree(port); err != nil {
		t.Error(err)
	}
}
