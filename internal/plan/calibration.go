package plan

import (
	"cmp"
	"errors"
	"fmt"

	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/workload"
)

// A calibration begins with requests so short that any server answers them soon.
const firstInput, firstOutput = 64, 16

// calibration takes only the endpoint from the settings for all profiles, since it picks its own lengths and loads.
func calibration(d draft) (Profile, error) {
	switch {
	case d.TokenPrice.IsSet():
		return Profile{}, errors.New("calibration is for a server of your own: an API that is paid by the token " +
			"serves others too, so it cannot be predicted; measure the profile that you need")
	case d.profile.Endpoint == llm.Embeddings:
		return Profile{}, errors.New("calibration is for servers that write text, and not for embeddings")
	}
	shape := workload.Shape{
		Name:     results.Calibration,
		Endpoint: cmp.Or(d.profile.Endpoint, llm.Chat),
		Input:    workload.Fixed(firstInput),
		Output:   workload.Fixed(firstOutput),
	}
	// A burst takes a known amount of work, and has no need to settle, as a short window would.
	return Profile{Shape: shape, Calibrates: true, Arrivals: results.Closed, Start: results.Burst}, nil
}

// CalibrationLevel is the part of a calibration that sends so many requests of these lengths.
func (p Profile) CalibrationLevel(input, output, users, requests int) Profile {
	p.Name = fmt.Sprintf("%s:%d-%d", results.Calibration, input, output)
	p.Input, p.Output = workload.Fixed(input), workload.Fixed(output)
	p.Users, p.Requests = []int{users}, requests
	return p
}
