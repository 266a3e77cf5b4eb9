package process

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// ErrBusy means that a lock is held.
var ErrBusy = errors.New("held by another collect")

// Lock takes the lock for a key, which may be any text, without waiting.
// The lock dies with this process, and servers do not inherit it.
func Lock(stateDir, key string) (release func(), err error) {
	if err := os.MkdirAll(stateDir, 0o700); err != nil {
		return nil, err
	}
	name := fmt.Sprintf("%.12x.lock", sha256.Sum256([]byte(key)))
	file, err := lockFile(filepath.Join(stateDir, name), os.O_CREATE)
	if err != nil {
		return nil, err
	}
	return sync.OnceFunc(func() { unlock(file) }), nil
}

func lockFile(path string, flags int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|flags, 0o600)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if err == nil {
		return file, nil
	}
	file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, ErrBusy
	}
	return nil, fmt.Errorf("locking %s: %w", path, err)
}

// unlock does not rely on closing, as a child between fork and exec shares the file.
func unlock(file *os.File) {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
	file.Close()
}
