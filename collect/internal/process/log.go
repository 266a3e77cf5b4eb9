package process

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"unicode"
)

const (
	maxLogBytes  = 4 << 20
	tailLines    = 20
	tailLineSize = 400
)

// LogPath is the file that takes the server's output.
func (s *Server) LogPath() string { return s.logPath }

// Log returns the server's output so far. Of a long one, it keeps the start and the end.
func (s *Server) Log() []byte {
	file, err := os.Open(s.logPath)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	log := make([]byte, min(info.Size(), maxLogBytes))
	read, _ := file.ReadAt(log, 0)
	if info.Size() > maxLogBytes {
		const half = maxLogBytes / 2
		log[half-1] = '\n'
		_, _ = file.ReadAt(log[half:], info.Size()-half)
	}
	return log[:read]
}

// tail is the end of the log, worded to follow an error and safe for a terminal.
func (s *Server) tail() string {
	lines := bytes.FieldsFunc(s.Log(), func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) == 0 {
		return "; it printed nothing"
	}
	text := fmt.Sprintf("; its log, %s, ends:", s.logPath)
	first := max(0, len(lines)-tailLines)
	for _, line := range lines[first:] {
		line = line[:min(len(line), tailLineSize)]
		text += "\n  " + strings.Map(printable, string(line))
	}
	return text
}

func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
