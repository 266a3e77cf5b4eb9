package workload

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"infercard/internal/badinput"
)

func TestScenarios(t *testing.T) {
	for scenario, want := range map[string]string{
		"D(8,50)":              "chat 8 50 ",
		"d(8, 50)":             "chat 8 50 ",
		"N(480,240)/(300,150)": "chat N(480,240) 1.. N(300,150) 2.. ",
		"U(50,100)/(200,250)":  "chat 50..99 200..249 ",
		"U(100,200)":           "chat 1..99 2..199 ",
		"E(8)":                 "embeddings 8  ",
		"I(512,256)":           "chat 64 128 512x256x1",
		"I(512,256,3)":         "chat 64 128 512x256x3",
		"U(9,5)/(1,9)":         "",
		"E(0)":                 "",
		"R(1,2)":               "",
		"I(99999,9)":           "",
	} {
		shape, err := Parse(scenario)
		protocol := shape.Protocol()
		got := "" // for a scenario that is refused
		if err == nil {
			got = strings.Join([]string{protocol.Endpoint, protocol.Input, protocol.Output, protocol.Images}, " ")
		}
		if got != want {
			t.Errorf("%s: got %+v, %v", scenario, protocol, err)
		}
	}
}

func TestLengthsFollowTheirDistribution(t *testing.T) {
	for _, l := range []Length{Uniform(10, 30), {Mean: 100, SD: 40, Min: 50, Max: 150}} {
		random := seeded(1)
		total := 0
		least, most := MaxTokens, 0
		for range 5000 {
			n := l.draw(random)
			total += n
			least = min(least, n)
			most = max(most, n)
		}
		off := float64(total)/5000 - float64(l.Mean)
		if least != l.Min || most != l.Max || math.Abs(off) > 2 {
			t.Errorf("%v: from %d to %d, with a mean off by %v", l, least, most, off)
		}
	}
}

func TestEveryGeneratedImageHasOtherPixels(t *testing.T) {
	shape, _ := Parse("I(64,32,20)")
	prompts := Prompts{Shape: shape, Vocabulary: Vocabulary{Words: []string{"a"}}}
	prompt, _ := prompts.Salted().At(0)
	pixels := map[string]bool{}
	for _, file := range prompt.Images {
		decoded, err := jpeg.Decode(bytes.NewReader(file))
		if err != nil || decoded.Bounds() != image.Rect(0, 0, 64, 32) {
			t.Fatal(err)
		}
		pixels[string(decoded.(*image.YCbCr).Y)] = true
	}
	if len(pixels) != 20 {
		t.Errorf("%d different images of 20", len(pixels))
	}
}

const messagesLine = `{"messages": [` +
	`{"role": "system", "content": "S"}, ` +
	`{"role": "user", "content": "1"}, ` +
	`{"role": "assistant", "content": "2"}, ` +
	`{"role": "user", "content": "Hi"}]}`

const shareGPTFile = `[{"conversations": []}, {"conversations": [` +
	`{"from": "gpt", "value": "?"}, ` +
	`{"from": "human", "value": "Hi"}, ` +
	`{"from": "gpt", "value": "123456789"}, ` +
	`{"from": "human", "value": "x"}]}]`

func TestReplayFormats(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a.jsonl", `{"prompt": "Hi", "max_tokens": 7}`, "[] Hi 7 false"},
		{"a.jsonl", "\uFEFF\r\n" + `{"Text": "Hi"}` + "\r\n", "[] Hi 512 true"},
		{"a.csv", "My prompts\nPrompt;Output Tokens\nHi;7.0\n", "[] Hi 7 false"},
		{"a.jsonl", messagesLine, "[{system S} {user 1} {assistant 2}] Hi 512 true"},
		{"a.json", shareGPTFile, "[] Hi 3 false"},
		{"a.jsonl", "{\"prompt\": \"Hi\"}\n{\"promt\": \"Hi\"}", "a.jsonl:2: has no prompt"},
		{"a.jsonl", `{"prompt": "Hi", "max_tokens": "many"}`, `a.jsonl:1: its output length is "many"`},
		{"a.jsonl", `{"prompt": "Hi", "image": "../secret"}`, "must be a path inside the images folder"},
		{"a.jsonl", `{"prompt": "Hi", "image": "gone.png"}`, "no record can be sent"},
	} {
		replay := &Replay{File: filepath.Join(t.TempDir(), c.name), RecordedLengths: true}
		if err := os.WriteFile(replay.File, []byte(c.text), 0o644); err != nil {
			t.Fatal(err)
		}
		_, err := replay.Load()
		got := fmt.Sprint(err)
		if err == nil {
			p, _ := Prompts{Shape: Shape{Replay: replay}}.Salted().At(0)
			got = fmt.Sprint(p.Before, " ", p.Text, " ", p.OutputTokens, " ", p.MayStop)
		}
		isOtherError := err != nil && !badinput.Is(err)
		if !strings.Contains(got, c.want) || isOtherError {
			t.Errorf("%s: got %s, want %s", c.text, got, c.want)
		}
	}
}
