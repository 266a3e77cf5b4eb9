package redact

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func redactor(t *testing.T) Redactor {
	t.Setenv("HOME", "/srv/ada")
	t.Setenv("HF_TOKEN", "hf_abcdefgh")
	return New("http://gpu.corp.example:8000", "team:sesame", "")
}

func TestText(t *testing.T) {
	r := redactor(t)
	for text, want := range map[string]string{
		"key team:sesame, hf_abcdefgh":         "key REDACTED, REDACTED",
		`Post "https://a.example/v1?k=1": EOF`: `Post "URL": EOF`,
		"lookup gpu.corp.example failed":       "lookup REDACTED failed",
		"10.1.2.3:80 [fd00::1]:80 127.0.0.1":   "ADDRESS ADDRESS 127.0.0.1",
		"/srv/ada/m a=/home/bo/m /Users/cy":    "~/m a=~/m ~",
		"vLLM 0.32.0 /srv/adam":                "vLLM 0.32.0 /srv/adam",
	} {
		if got := r.Text(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := r.Keys("gpu.corp.example:8000 refused team:sesame"); got != "gpu.corp.example:8000 refused REDACTED" {
		t.Errorf("Keys must hide keys and keep addresses: %q", got)
	}
}

func TestCommandHidesSecrets(t *testing.T) {
	const (
		line      = "env MY_TOKEN=a serve --api-key one two --max-tokens 5 --hf-token=b --tokenizer t /home/bo/m"
		wantEnv   = "env MY_TOKEN=REDACTED"
		wantServe = "serve --api-key REDACTED REDACTED --max-tokens 5 --hf-token=REDACTED --tokenizer t ~/m"
	)
	if got := redactor(t).Command(strings.Fields(line)); got != wantEnv+" "+wantServe {
		t.Errorf("got %s", got)
	}
}

func TestShellReadsBackTheArguments(t *testing.T) {
	args := []string{
		"a b", "", "it's", `{"x": [1, "y"]}`, "a\nb", `\`, "é",
		"$(echo no) `echo no` $HOME", "*", "; #", "~",
		"/srv/ada/my model's.gguf",
	}
	output, err := exec.Command("sh", "-c", `printf '%s\0' `+redactor(t).Command(args)).Output()
	got := strings.Split(string(output), "\x00")
	if err != nil || !slices.Equal(got[:len(got)-1], args) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestSecretsInsideAnArgument(t *testing.T) {
	for _, c := range []struct {
		args []string
		want string
	}{
		{
			args: []string{"env", "HEADERS=Authorization=Bearer hunter3"},
			want: "env HEADERS=REDACTED",
		},
		{
			args: []string{"sh", "-c", "MY_KEY=abc exec serve --api-key def --seed 1"},
			want: "sh -c 'MY_KEY=REDACTED exec serve --api-key REDACTED --seed 1'",
		},
		{
			args: []string{"serve", `{"token": "abc", "max_tokens": "9"}`},
			want: `serve '{"token": "REDACTED", "max_tokens": "9"}'`,
		},
	} {
		if got := New("").Command(c.args); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}
