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

	"infercard/internal/testenv"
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
	defer listener.Close() //nolint:errcheck // the test is over
	near, err = net.Dial("tcp", listener.Addr().String())
	must(t, err)
	far, err = listener.Accept()
	must(t, err)
	t.Cleanup(func() {
		_ = near.Close()
		_ = far.Close()
	})
	return wrap(near), far
}

func secure(t *testing.T, near, far net.Conn) (net.Conn, net.Conn) {
	withCertificate := httptest.NewTLSServer(nil)
	withCertificate.Close()
	client := tls.Client(near, &tls.Config{InsecureSkipVerify: true})
	server := tls.Server(far, withCertificate.TLS)
	serverDone := make(chan error)
	go func() { serverDone <- server.Handshake() }()
	must(t, errors.Join(client.Handshake(), <-serverDone))
	return client, server
}

// readLate sends a token and reads it late. It checks the time of arrival, and reports whether there was a stamp.
func readLate(t *testing.T, scheme string, near, far net.Conn) (stamped bool) {
	t.Helper()
	const late = 100 * time.Millisecond
	watch := NewWatch()
	sent := time.Now()
	watch.Follow(near)
	_, err := far.Write([]byte("token"))
	must(t, err)
	time.Sleep(late)
	reading := time.Now()
	_, err = io.ReadFull(near, make([]byte, 5))
	must(t, err)
	arrived, lag := watch.Arrived()
	if lag < 0 {
		return false
	}
	if arrived.Before(sent.Add(-stepTolerance)) || !arrived.Before(reading) {
		t.Errorf("%s: arrived %v after its sending, with a lag of %v", scheme, arrived.Sub(sent), lag)
	}
	return true
}

// getsAStamp tries several times, since the kernel starts stamping a moment after it is first asked to.
func getsAStamp(t *testing.T, scheme string, near, far net.Conn) bool {
	t.Helper()
	for range 20 {
		if readLate(t, scheme, near, far) {
			return true
		}
	}
	return false
}

func TestALateReadKeepsTheTimeOfArrival(t *testing.T) {
	near, far := connect(t)
	if !getsAStamp(t, "plain", near, far) {
		testenv.Missing(t, "needs a kernel that stamps the arrival of TCP bytes")
	}
	near, far = connect(t)
	near, far = secure(t, near, far)
	if !getsAStamp(t, "TLS", near, far) {
		t.Fatal("TLS: no stamps")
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
	wroteFirst := first.firstWrite.Load() != nil
	wroteSecond := second.firstWrite.Load() != nil
	_, lag := first.Arrived()
	if wroteFirst || !wroteSecond || lag >= 0 {
		t.Errorf("written: %v and %v; the first's lag: %v", wroteFirst, wroteSecond, lag)
	}
}

func TestReadEndsAsAPlainConnectionDoes(t *testing.T) {
	for want, end := range map[error]func(near, far net.Conn){
		io.EOF:        func(_, far net.Conn) { _ = far.Close() },
		net.ErrClosed: func(near, _ net.Conn) { _ = near.Close() },
		syscall.ECONNRESET: func(_, far net.Conn) {
			_ = far.(*net.TCPConn).SetLinger(0)
			_ = far.Close()
		},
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
	defer listener.Close() //nolint:errcheck // the test is over
	raw, _ := listener.(syscall.Conn).SyscallConn()
	shrinkQueue := func(fd uintptr) { must(t, os.NewSyscallError("listen", syscall.Listen(int(fd), 0))) }
	must(t, raw.Control(shrinkQueue))
	filler, err := Dial(t.Context(), "tcp", listener.Addr().String())
	must(t, err)
	defer filler.Close() //nolint:errcheck // the test is over
	time.AfterFunc(500*time.Millisecond, func() { _, _ = listener.Accept() })
	began := time.Now()
	turnedAway, err := Dial(t.Context(), "tcp", listener.Addr().String())
	must(t, err)
	defer turnedAway.Close() //nolint:errcheck // the test is over
	counted := turnedAway.(*conn).connecting
	took := time.Since(began)
	if counted < took/2 {
		t.Errorf("%v of %v counts", counted, took)
	}
}
