package process

import (
	"net"
	"strconv"
	"time"

	"infercard/internal/badinput"
)

// FreePort returns a loopback port that nothing uses now.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	port := listener.Addr().(*net.TCPAddr).Port
	return port, listener.Close()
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
