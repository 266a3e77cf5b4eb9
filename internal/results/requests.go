package results

import (
	"encoding/binary"
	"slices"
)

// Requests is a list of request rows, packed to a sixth of their size. It holds no pointers
// for the garbage collector to follow, so a long run costs the timed path nothing.
type Requests struct {
	packed []byte // each row's fields as varints, with texts by their place in texts
	count  int
	texts  []string
	places map[string]int
}

// fields lists every field of a row, by kind.
func (r *Request) fields() (texts [6]*string, numbers [5]*int, optional [27]**int) {
	texts = [...]*string{&r.RunID, &r.LevelID, &r.Class, &r.Phase, &r.Outcome, &r.Error}
	numbers = [...]*int{&r.ScheduledUS, &r.SentUS, &r.EndUS, &r.Chunks, &r.ChunksInWindow}
	optional = [...]**int{
		&r.FirstUS, &r.LastUS, &r.LastShownUS,
		&r.AskedInput, &r.AskedOutput,
		&r.InputTokens, &r.OutputTokens, &r.CachedTokens, &r.HiddenTokens,
		&r.ReadLagUS, &r.MergedChunks, &r.BunchedChunks, &r.EarlyChunks,
		&r.Thought, &r.RateLimited, &r.CacheWriteTokens, &r.Words, &r.EarlyWords,
		&r.Conversation, &r.Turn, &r.LastTurn, &r.PauseUS, &r.IdealTokens, &r.IdealLeast, &r.MadeUpReply,
		&r.DraftTokens, &r.AcceptedTokens,
	}
	return texts, numbers, optional
}

// Len is the number of rows.
func (l Requests) Len() int { return l.count }

// Add appends rows.
func (l *Requests) Add(rows ...Request) {
	put := func(n int) { l.packed = binary.AppendVarint(l.packed, int64(n)) }
	for _, row := range rows {
		texts, numbers, optional := row.fields()
		for _, text := range texts {
			put(l.placeOf(*text))
		}
		for _, number := range numbers {
			put(*number)
		}
		known := 0 // a bit for each optional field that is not null
		for i, number := range optional {
			if *number != nil {
				known |= 1 << i
			}
		}
		put(known)
		for _, number := range optional {
			if *number != nil {
				put(**number)
			}
		}
		l.count++
	}
}

func (l *Requests) placeOf(text string) int {
	place, seen := l.places[text]
	if !seen {
		if l.places == nil {
			l.places = map[string]int{}
		}
		place = len(l.texts)
		l.places[text] = place
		l.texts = append(l.texts, text)
	}
	return place
}

// All yields the rows in the order in which they were added.
func (l Requests) All(yield func(Request) bool) {
	next := func() int {
		n, size := binary.Varint(l.packed)
		l.packed = l.packed[size:]
		return int(n)
	}
	for range l.count {
		var row Request
		texts, numbers, optional := row.fields()
		for _, text := range texts {
			*text = l.texts[next()]
		}
		for _, number := range numbers {
			*number = next()
		}
		known := next()
		for i, number := range optional {
			if known&(1<<i) != 0 {
				*number = new(next())
			}
		}
		if !yield(row) {
			return
		}
	}
}

// Edited returns a copy in which each row has been through edit.
func (l Requests) Edited(edit func(*Request)) Requests {
	edited := Requests{packed: make([]byte, 0, len(l.packed))}
	for row := range l.All {
		edit(&row)
		edited.Add(row)
	}
	return edited
}

// replaceLevel drops any rows of the level, and appends the new ones.
func (l *Requests) replaceLevel(id string, rows Requests) {
	if _, held := l.places[id]; held {
		var others Requests
		for row := range l.All {
			if row.LevelID != id {
				others.Add(row)
			}
		}
		*l = others
	}
	l.packed = slices.Grow(l.packed, len(rows.packed))
	for row := range rows.All {
		l.Add(row)
	}
}
