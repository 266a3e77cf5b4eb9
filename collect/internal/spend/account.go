package spend

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"

	"infercard/internal/badinput"
)

// An account is what lasts of an API's bill. Every collect of one user shares it.
type account struct {
	// USD counts each open request at its worst.
	USD float64 `json:"usd"`
	// Renewals counts the times that the sum was started anew.
	Renewals int     `json:"renewals"`
	Overrun  overrun `json:"overrun"`
}

// accountBytes is the file's fixed size, so that one call replaces all of it.
const accountBytes = 256

// update changes the account in a file, with other processes kept out meanwhile.
func update(file *os.File, change func(*account) error) error {
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return fmt.Errorf("locking %s: %w", file.Name(), err)
	}
	defer syscall.Flock(int(file.Fd()), syscall.LOCK_UN) //nolint:errcheck // closing unlocks it too
	text, err := io.ReadAll(io.NewSectionReader(file, 0, accountBytes))
	if err != nil {
		return err
	}
	var a account
	if len(text) > 0 && (json.Unmarshal(text, &a) != nil || a.USD < 0) {
		return badinput.Errorf(`%s: does not hold the USD spent so far; write it there, like {"usd": 1.5}`, file.Name())
	}
	if err := change(&a); err != nil {
		return err
	}
	a.USD = max(0, a.USD)
	if text, err = json.Marshal(a); err != nil {
		return err
	}
	_, err = file.WriteAt(fmt.Appendf(nil, "%-*s\n", accountBytes-1, text), 0)
	return err
}

// Peek is for a forecast. It writes nothing, and gives 0 for an account that it cannot read.
func Peek(path string) (usd float64) {
	text, _ := os.ReadFile(path)
	return gjson.GetBytes(text, "usd").Num
}

// CarryOver moves into the account a sum that an earlier release kept among the results, if there is one.
func (l *Ledger) CarryOver(path string) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	sum, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	isSum := err == nil && sum >= 0
	if !isSum && len(text) > 0 {
		return badinput.Errorf("%s: does not hold the USD spent so far; write the sum there", path)
	}
	err = update(l.file, func(a *account) error {
		a.USD += sum
		return nil
	})
	if err != nil {
		return err
	}
	return os.Remove(path)
}
