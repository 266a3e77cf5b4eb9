package wiretime

import (
	"io"
	"net"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A socket holds the arguments and results of recvmsg, so that a read allocates nothing.
type socket struct {
	raw     syscall.RawConn
	attempt func(fd uintptr) bool
	header  unix.Msghdr
	data    unix.Iovec
	control struct {
		unix.Cmsghdr
		arrived unix.Timespec
	}
	size  uintptr
	errno unix.Errno
}

// enableStamps reports whether the kernel agreed. Some sandboxes refuse.
func (s *socket) enableStamps(c *net.TCPConn) (enabled bool) {
	raw, err := c.SyscallConn()
	if err != nil {
		return false
	}
	s.raw = raw
	s.attempt = s.receive // bound once, since a method value allocates
	err = raw.Control(func(fd uintptr) {
		enabled = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1) == nil
	})
	return enabled && err == nil
}

// handshake is the round trip of a connection that has just opened. It is 0 if
// that is not known, or if the SYN was sent again, as it is when a server's queue is full.
func (s *socket) handshake() (took time.Duration) {
	if s.raw == nil {
		return 0
	}
	_ = s.raw.Control(func(fd uintptr) {
		info, err := unix.GetsockoptTCPInfo(int(fd), unix.IPPROTO_TCP, unix.TCP_INFO)
		if err == nil && info.Total_retrans == 0 {
			took = time.Duration(info.Rtt) * time.Microsecond
		}
	})
	return took
}

// read also returns when its last byte arrived, in Unix nanoseconds, or 0.
func (s *socket) read(p []byte) (n int, stamp int64, err error) {
	s.data.Base = &p[0]
	s.data.SetLen(len(p))
	if err := s.raw.Read(s.attempt); err != nil {
		return 0, 0, err
	}
	switch {
	case s.errno != 0:
		return 0, 0, &net.OpError{Op: "read", Net: "tcp", Err: os.NewSyscallError("recvmsg", s.errno)}
	case s.size == 0:
		return 0, 0, io.EOF
	case s.header.Controllen > 0 && s.control.Type == unix.SCM_TIMESTAMPNS:
		stamp = s.control.arrived.Nano()
	}
	return int(s.size), stamp, nil
}

// receive reports false if there is nothing to read yet. The socket never blocks, so the
// call is a raw one: telling the scheduler of it would wake the runtime's monitor thread.
func (s *socket) receive(fd uintptr) bool {
	s.header = unix.Msghdr{Iov: &s.data, Iovlen: 1, Control: (*byte)(unsafe.Pointer(&s.control))}
	s.header.SetControllen(int(unsafe.Sizeof(s.control)))
	s.size, _, s.errno = unix.RawSyscall(unix.SYS_RECVMSG, fd, uintptr(unsafe.Pointer(&s.header)), 0)
	return s.errno != unix.EAGAIN
}
