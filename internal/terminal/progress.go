package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	redrawInterval = 100 * time.Millisecond
	// logInterval keeps a log short, and still shows that a long step is alive.
	logInterval = 30 * time.Second
	eraseLine   = "\r\x1b[K"
)

// Progress writes lines, and a status under them. On a terminal the status is
// redrawn in place; anywhere else it is a plain line now and then.
type Progress struct {
	mu       sync.Mutex
	out      io.Writer
	terminal *os.File // nil for a log
	showing  bool
	lastShow time.Time
}

// NewProgress writes to out.
func NewProgress(out io.Writer, getenv func(string) string) *Progress {
	p := &Progress{out: out, lastShow: time.Now()}
	file, isFile := out.(*os.File)
	if isFile && term.IsTerminal(int(file.Fd())) && getenv("TERM") != "dumb" {
		p.terminal = file
	}
	return p
}

// Through sends all that follows to out, which must lead to the same place.
func (p *Progress) Through(out io.Writer) *Progress {
	p.out = out
	return p
}

// Line writes something that stays.
func (p *Progress) Line(format string, args ...any) {
	p.Clear()
	p.mu.Lock()
	defer p.mu.Unlock()
	fmt.Fprintln(p.out, CleanLines(fmt.Sprintf(format, args...)))
	if p.terminal == nil {
		p.lastShow = time.Now()
	}
}

// Status shows what is under way.
func (p *Progress) Status(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	since := time.Since(p.lastShow)
	tooSoonToLog := p.terminal == nil && since < logInterval
	tooSoonToRedraw := p.showing && since < redrawInterval
	if tooSoonToLog || tooSoonToRedraw {
		return
	}
	text := []rune(Clean(fmt.Sprintf(format, args...)))
	p.lastShow = time.Now()
	if p.terminal == nil {
		fmt.Fprintln(p.out, string(text))
		return
	}
	width, _, err := term.GetSize(int(p.terminal.Fd()))
	if err == nil && width > 1 && len(text) >= width {
		text = text[:width-1] // a wrapped line could not be erased
	}
	fmt.Fprint(p.out, eraseLine, string(text))
	p.showing = true
}

// Clear removes the status, before something else is written.
func (p *Progress) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.showing {
		fmt.Fprint(p.out, eraseLine)
		p.showing = false
	}
}

// CleanLines is Clean for text of several lines.
func CleanLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Clean(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}
