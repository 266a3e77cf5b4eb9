//go:build !linux

package wiretime

import (
	"errors"
	"net"
	"time"
)

type socket struct{}

func (*socket) enableStamps(*net.TCPConn) bool { return false }

func (*socket) handshake() time.Duration { return 0 }

func (*socket) read([]byte) (int, int64, error) { return 0, 0, errors.ErrUnsupported }
