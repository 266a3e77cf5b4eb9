package picture

import (
	"bytes"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var blue = opaque(0x0b62b8)

func fullPreview() Preview {
	f := Figure{
		Label:  "chat-128-128",
		Value:  "≥ 512",
		Notes:  []string{"max users, steady start", "14,540 tok/s", "$0.126 per 1M tok"},
		Doubts: "few-samples",
	}
	return Preview{
		Site:     "LLM inference leaderboard",
		Title:    "Qwen3-8B · BF16",
		Subtitle: "1× H100 · vLLM 0.30.0 · 2026-09-24",
		Figures:  []Figure{f, f, f},
		Footer:   "SLO: p99 TTFT ≤ 2.00 s, median inter-token ≤ 50 ms",
		Marks:    []string{"simulated"},
	}
}

func TestAPictureOwesNothingToTheOneBefore(t *testing.T) {
	first := fullPreview().PNG(blue)
	other := Preview{Title: strings.Repeat("W", 300)}.PNG(opaque(0xaa0000))
	if !bytes.Equal(first, fullPreview().PNG(blue)) || bytes.Equal(first, other) {
		t.Error("the bytes do not follow from the preview")
	}
}

func TestTheFontHasEverySignOfAFigure(t *testing.T) {
	const signs = "≥ ≤ < × ± · – … $ % Zoë Łódź Ωμέγα Москва"
	if got := drawable(signs); got != signs {
		t.Errorf("got %q", got)
	}
}

func TestWhatCannotBeDrawnIsElided(t *testing.T) {
	for text, want := range map[string]string{
		"通义 千问-7B 🚀":          "… -7B …",
		"Zoe\u0308":           "Zoë",
		"a\x00\u202eb\r\n\tc": "ab c",
	} {
		if got := drawable(text); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestTextShrinksThenWrapsThenIsCutBetweenNumbers(t *testing.T) {
	if got := fit("≥ 1,024, < 2,048 req/s", 325, 1, bold72, bold28); got.face != bold28 || len(got.lines[0]) < 22 {
		t.Errorf("got %q", got.lines)
	}
	got := fit("one two 123,456,789 four five six seven", regular24.width("one two 123,456"), 1, regular24)
	if !slices.Equal(got.lines, []string{"one two…"}) {
		t.Errorf("got %q", got.lines)
	}
}

func TestAnyTextStaysInsideTheMargins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := []rune("WWWWmi1 -≥模\x00\n")
	text := func() string {
		picked := make([]rune, random.IntN(1<<random.IntN(10)))
		for i := range picked {
			picked[i] = letters[random.IntN(len(letters))]
		}
		return string(picked)
	}
	for range 30 {
		p := Preview{Site: text(), Title: text(), Subtitle: text(), Byline: text(), Text: text(), Footer: text()}
		p.Marks = []string{text()}
		for range random.IntN(5) {
			f := Figure{Label: text(), Value: text(), Notes: []string{text(), text(), text()}, Doubts: text()}
			p.Figures = append(p.Figures, f)
		}
		decoded, err := png.Decode(bytes.NewReader(p.PNG(blue)))
		if err != nil {
			t.Fatal(err)
		}
		for y := barHeight; y < footerY; y++ {
			for x := Width - margin + 4; x < Width; x++ {
				if _, _, b, _ := decoded.At(x, y).RGBA(); b != 0xffff {
					t.Fatalf("ink at %d, %d of %+v", x, y, p)
				}
			}
		}
	}
}

func BenchmarkPreview(b *testing.B) {
	var file []byte
	for b.Loop() {
		file = fullPreview().PNG(blue)
	}
	b.ReportMetric(float64(len(file))/1e3, "KB")
}
