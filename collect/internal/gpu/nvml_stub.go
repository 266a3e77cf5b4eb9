//go:build !linux || !cgo

package gpu

import "errors"

func openDriver() (*Machine, error) {
	return nil, errors.New("reading GPUs needs a build for Linux with cgo")
}
