package results

import (
	"slices"
	"strconv"
)

// This file fills in what earlier releases, and other tools, left out of a run's files.

// Upgrade fills in the columns that a stored level's other columns imply.
func (l *Level) Upgrade() {
	servedWithNoCount := l.E2E.P50 != nil && l.InputTokensMean == nil && l.OutputTokensMean == nil
	if l.MethodVersion == 1 && l.NoUsage == nil && servedWithNoCount {
		l.NoUsage = new(OrZero(l.Requests) - OrZero(l.Failed))
	}
	// Before method version 3 the text was not looked at, so only chunks, and the time after them, account for tokens.
	if isEarlier := l.MethodVersion == 1 || l.MethodVersion == 2; isEarlier && OrZero(l.TokensPerChunk) > 0 {
		shown := 1 / *l.TokensPerChunk / (1 - OrZero(l.SilentShare))
		endToken := 1 / OrNaN(l.OutputTokensMean)
		l.UnaccountedShare = Finite(max(0, 1-shown-endToken))
	}
	asked, err := strconv.Atoi(l.Output)
	if l.OutputRatio == nil && err == nil {
		l.OutputRatio = Ratio(l.OutputTokensMean, new(float64(asked)), 1)
	}
}

// earlierCrashExplains reports whether a journal that notes no checksums, as the first release wrote it,
// holds work that goes into this file of the run.
func (s Stored) earlierCrashExplains(name string) bool {
	for e := range journalEntries(s.Dir) {
		switch {
		case e.NotesChecksums:
			return false
		case e.Level != nil && e.Level.RunID == s.Run.RunID && slices.Contains(levelTables, name):
			return true
		case e.Answer != nil && (slices.Contains(answerTables, name) || name == repliesFile(e.Answer.Sample.Task)):
			return true
		}
	}
	return false
}
