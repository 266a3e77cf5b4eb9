package results

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// Rows are filled from the column table, so a new column that is not packed fails here.
func TestPackingLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	texts := []string{"a", "é\n", "b"}
	rows := make([]Request, 200)
	for i := range rows {
		for _, column := range Columns[Request]() {
			var value any = random.Int64N(1<<random.IntN(62)) - 1
			if column.Type == TypeString {
				value = texts[random.IntN(len(texts))]
			}
			if random.IntN(4) > 0 {
				must(t, column.Set(&rows[i], value))
			}
		}
	}
	var packed Requests
	packed.Add(rows...)
	if got := slices.Collect(packed.All); packed.Len() != len(rows) || !reflect.DeepEqual(got, rows) {
		t.Errorf("got %+v\nwant %+v", got[0], rows[0])
	}
}
