package process

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"time"

	"infercard/internal/badinput"
)

// The ports lie below those of Kubernetes's services and of outgoing connections, which could take one
// while a server loads. And some versions of SGLang exit unless 10,000 more is a port too.
const (
	firstPort = 20000
	portCount = 10000
)

// FreePort returns a loopback port that nothing uses now.
func FreePort() (port int, err error) {
	for range 100 {
		port = firstPort + rand.IntN(portCount)
		var listener net.Listener
		listener, err = net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
		if err == nil {
			return port, listener.Close()
		}
	}
	return 0, fmt.Errorf("found no free port: %w", err)
}

// CheckPortFree reports, as bad input, when something listens on the loopback port.
// It connects, because binding also fails over connections that have lately closed.
func CheckPortFree(port int) error {
	if port < 1 || port > 65535 {
		return badinput.Errorf("%d is not a port; use 1 to 65535", port)
	}
	for _, host := range []string{"127.0.0.1", "::1"} {
		address := net.JoinHostPort(host, strconv.Itoa(port))
		connection, err := net.DialTimeout("tcp", address, 2*time.Second)
		if err == nil {
			_ = connection.Close()
			return badinput.Errorf("port %d is in use; stop what listens there, or choose another port", port)
		}
	}
	return nil
}
