package figure

import "testing"

func TestFormatAtTheEdges(t *testing.T) {
	for _, test := range []struct {
		unit  string
		value float64
		want  string
	}{
		{"ms", 999.96, "1.00 s"},
		{"ms", 9996, "10.0 s"},
		{"ms", 100, "100 ms"},
		{"ms", 0, "0 ms"},
		{"ms", 0.04, "0.04 ms"},
		{"tok/s", 0.02, "0.02"},
		{"tok/s", 14540, "14,540"},
		{"", 1000, "1,000"},
		{"share", 0.839, "83.9%"},
		{"USD/Mtok", 0.9999, "$1.00"},
		{"USD/Mtok", 0.0002, "$0.0002"},
		{"USD/h", 0.526, "$0.526/h"},
		{"USD/h", 0.5, "$0.50/h"},
	} {
		if got := Format(test.unit, test.value); got != test.want {
			t.Errorf("%v %s: got %s, want %s", test.value, test.unit, got, test.want)
		}
	}
}
