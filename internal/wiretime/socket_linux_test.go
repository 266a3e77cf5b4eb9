package wiretime

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"syscall"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T) (near, far net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close() //nolint:errcheck // it has served
	near, err = net.Dial("tcp", listener.Addr().String())
	must(t, err)
	far, err = listener.Accept()
	must(t, err)
	t.Cleanup(func() { _, _ = near.Close(), far.Close() })
	return wrap(near), far
}

func secure(t *testing.T, near, far net.Conn) (net.Conn, net.Conn) {
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	client, server := tls.Client(near, &tls.Config{InsecureSkipVerify: true}), tls.Server(far, lender.TLS)
	shaken := make(chan error)
	go func() { shaken <- server.Handshake() }()
	must(t, errors.Join(client.Handshake(), <-shaken))
	return client, server
}

func TestALateReadKeepsTheTimeOfArrival(t *testing.T) {
	const late = 100 * time.Millisecond
	for _, scheme := range []string{"plain", "TLS"} {
		near, far := connect(t)
		if scheme == "TLS" {
			near, far = secure(t, near, far)
		}
		// The kernel starts stamping a moment after it is first asked to.
		for try, lag := 0, time.Duration(-1); lag < 0; try++ {
			if try == 20 {
				t.Fatalf("%s: no stamps", scheme)
			}
			watch, sent := NewWatch(), time.Now()
			watch.Follow(near)
			_, err := far.Write([]byte("token"))
			must(t, err)
			time.Sleep(late)
			reading := time.Now()
			_, err = io.ReadFull(near, make([]byte, 5))
			must(t, err)
			var arrived time.Time
			if arrived, lag = watch.Arrived(); lag >= 0 && (arrived.Before(sent.Add(-stepTolerance)) || !arrived.Before(reading)) {
				t.Errorf("%s: arrived %v after its sending, with a lag of %v", scheme, arrived.Sub(sent), lag)
			}
		}
	}
}

func TestAWatchKeepsItsTimesWhenTheConnectionGoesOn(t *testing.T) {
	near, far := connect(t)
	first, second := NewWatch(), NewWatch()
	first.Follow(near)
	second.Follow(near)
	_, _ = near.Write([]byte("a"))
	_, _ = far.Write([]byte("b"))
	_, err := near.Read(make([]byte, 1))
	must(t, err)
	wroteFirst, wroteSecond := first.firstWrite.Load() != nil, second.firstWrite.Load() != nil
	if _, lag := first.Arrived(); wroteFirst || !wroteSecond || lag >= 0 {
		t.Errorf("written: %v and %v; the first's lag: %v", wroteFirst, wroteSecond, lag)
	}
}

func TestReadEndsAsAPlainConnectionDoes(t *testing.T) {
	for want, end := range map[error]func(near, far net.Conn){
		io.EOF:             func(_, far net.Conn) { _ = far.Close() },
		net.ErrClosed:      func(near, _ net.Conn) { _ = near.Close() },
		syscall.ECONNRESET: func(_, far net.Conn) { _, _ = far.(*net.TCPConn).SetLinger(0), far.Close() },
	} {
		near, far := connect(t)
		go end(near, far)
		if n, err := near.Read(make([]byte, 1)); n != 0 || !errors.Is(err, want) {
			t.Errorf("got %d, %v; want %v", n, err, want)
		}
	}
}

func TestTheClientsOwnDelayIsNotInSent(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	client := http.Client{Transport: &http.Transport{DialContext: Dial}}
	for _, connection := range []string{"new", "idle"} {
		watch := NewWatch()
		time.Sleep(50 * time.Millisecond)
		ready := time.Now()
		request, _ := http.NewRequestWithContext(watch.Trace(t.Context()), http.MethodGet, server.URL, nil)
		response, err := client.Do(request)
		must(t, err)
		_, _ = io.Copy(io.Discard, response.Body)
		must(t, response.Body.Close())
		if sent := watch.Sent(); sent.Before(ready) || sent.After(time.Now()) {
			t.Errorf("%s: sent %v after the client was ready", connection, sent.Sub(ready))
		}
	}
}

func TestTheWaitAtAFullServerCounts(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close() //nolint:errcheck // it has served
	raw, _ := listener.(syscall.Conn).SyscallConn()
	must(t, raw.Control(func(fd uintptr) { must(t, os.NewSyscallError("listen", syscall.Listen(int(fd), 0))) }))
	filler, err := Dial(t.Context(), "tcp", listener.Addr().String())
	must(t, err)
	defer filler.Close() //nolint:errcheck // it has served
	time.AfterFunc(500*time.Millisecond, func() { _, _ = listener.Accept() })
	began := time.Now()
	turnedAway, err := Dial(t.Context(), "tcp", listener.Addr().String())
	must(t, err)
	defer turnedAway.Close() //nolint:errcheck // it has served
	if counted, took := turnedAway.(*conn).connecting, time.Since(began); counted < took/2 {
		t.Errorf("%v of %v counts", counted, took)
	}
}
