package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const floorRequest = `{"model":%q,"stream":true,"ignore_eos":true,"max_tokens":%d,` +
	`"messages":[{"role":"user","content":%q}]}`

// floor reads the same streams with net/http and parses nothing: each read is taken for a token.
// Its users start spread out, as infercard's do. It writes its timing to floor.json.
func floor(url, userCount string) error {
	users, err := strconv.Atoi(userCount)
	if err != nil {
		return err
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: users, DisableCompression: true}}
	prompt := strings.Repeat("word ", promptTokens)
	body := fmt.Sprintf(floorRequest, model, replyTokens, prompt)
	var mu sync.Mutex
	var group errgroup.Group
	var ttft []float64
	gaps := make([]float64, 0, users*requestsPerUser*replyTokens)
	for user := range users {
		group.Go(func() error {
			time.Sleep(replyTime * time.Duration(user) / time.Duration(users))
			buffer := make([]byte, 2048)
			room := make([]float64, 0, 2*replyTokens) // reused by each request
			for range requestsPerUser {
				delays, err := timeReads(client, url, body, buffer, room)
				if err != nil {
					return err
				}
				delays = delays[:min(len(delays), replyTokens)]
				mu.Lock()
				ttft = append(ttft, delays[0])
				gaps = append(gaps, delays[1:]...)
				mu.Unlock()
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	report, _ := json.Marshal(timingOf(ttft, gaps)) // numbers always encode
	return os.WriteFile("floor.json", report, 0o644)
}

func timeReads(client *http.Client, url, body string, buffer []byte, delaysMS []float64) ([]float64, error) {
	previous := time.Now()
	response, err := client.Post(url+"/v1/chat/completions", "application/json", strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	for err == nil {
		_, err = response.Body.Read(buffer)
		now := time.Now()
		delaysMS = append(delaysMS, now.Sub(previous).Seconds()*1000)
		previous = now
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return delaysMS, nil
}
