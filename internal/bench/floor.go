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

// floor reads the same streams with net/http and parses nothing: each read is taken for a token.
// Its users start spread out, as infercard's do. It writes its timing to floor.json.
func floor(url, userCount string) error {
	users, err := strconv.Atoi(userCount)
	if err != nil {
		return err
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: users, DisableCompression: true}}
	body := fmt.Sprintf(`{"model":%q,"stream":true,"ignore_eos":true,"max_tokens":%d,"messages":[{"role":"user","content":%q}]}`,
		model, replyTokens, strings.Repeat("word ", promptTokens))
	var mu sync.Mutex
	var group errgroup.Group
	ttft, gaps := []float64{}, make([]float64, 0, users*requestsPerUser*replyTokens)
	for user := range users {
		group.Go(func() error {
			time.Sleep(replyTime * time.Duration(user) / time.Duration(users))
			buffer, delays := make([]byte, 2048), make([]float64, 0, 2*replyTokens)
			for range requestsPerUser {
				delays, err := timeReads(client, url, body, buffer, delays)
				if err != nil {
					return err
				}
				mu.Lock()
				ttft, gaps = append(ttft, delays[0]), append(gaps, delays[1:min(len(delays), replyTokens)]...)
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
		delaysMS, previous = append(delaysMS, now.Sub(previous).Seconds()*1000), now
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return delaysMS, nil
}
