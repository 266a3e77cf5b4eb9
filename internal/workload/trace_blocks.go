package workload

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/maphash"
	"regexp"
	"strconv"
	"strings"

	"infercard/internal/dataset"
)

var errBlocks = errors.New("its hash_ids is no list of texts, or of whole numbers with no point or exponent; " +
	`write it like [0, 1, 2] or ["a1", "b2"]`)

// exactID refuses a number that was kept as a float, unless it is too short to have been rounded into another id.
var exactID = regexp.MustCompile(`^-?(?:\d+|\d{1,15}\.0)$`)

// readBlockIDs returns the ids as they are written.
func readBlockIDs(row dataset.Row) ([]string, error) {
	value, _ := row.Value(blocksColumn)
	list, isList := decoded(value).([]any)
	if !isList && !isEmpty(value) {
		return nil, errBlocks
	}
	ids := make([]string, len(list))
	for i, item := range list {
		ids[i], _ = item.(string)
		if number, isNumber := item.(json.Number); isNumber && exactID.MatchString(number.String()) {
			ids[i] = strings.TrimSuffix(number.String(), ".0")
		}
		if ids[i] == "" {
			return nil, errBlocks
		}
	}
	return ids, nil
}

// blockNumbers turns ids of any size into small numbers, which differ wherever ids that follow the same prefix do.
// It holds, for each number that follows a prefix, a hash of the ids up to the one that has it.
type blockNumbers map[blockPlace]uint64

type blockPlace struct {
	prefix uint64
	number uint32
}

var prefixSeed = maphash.MakeSeed()

func (owners blockNumbers) of(ids []string) []uint32 {
	numbers := make([]uint32, len(ids))
	var prefix uint64
	for i, id := range ids {
		extended := maphash.Comparable(prefixSeed, [2]uint64{prefix, maphash.String(prefixSeed, id)})
		place := blockPlace{prefix: prefix, number: usualNumber(id)}
		for owners[place] != 0 && owners[place] != extended {
			id += "'"
			place.number = usualNumber(id)
		}
		owners[place] = extended
		numbers[i] = place.number
		prefix = extended
	}
	return numbers
}

// usualNumber goes into the digests that runs store, and so must never change.
func usualNumber(id string) uint32 {
	if whole, err := strconv.ParseInt(id, 10, 64); err == nil {
		return uint32(whole ^ whole>>32)
	}
	digest := sha256.Sum256([]byte(id))
	return binary.BigEndian.Uint32(digest[:])
}
