package render

import (
	"infercard/internal/judge"
)

// A capacityRow is a row of data/capacity.parquet: the answer for one profile of one run.
type capacityRow struct {
	RunID          string `json:"run_id" doc:"The run that the row belongs to."`
	Profile        string `json:"profile" doc:"The profile's name."`
	Status         string `json:"profile_status" doc:"The profile's status: complete, unfinished, failed or skipped."`
	Limits         string `json:"slo_limits" doc:"The limits that the profile was judged by."`
	Pause          string `json:"profile_pause" doc:"The users' pause between turns. Null where they never pause."`
	MaxLoad        judge.MaxLoad
	FirstToFail    string   `json:"first_to_fail" doc:"The class of a mix that gives way first."`
	OutputTokS     *float64 `json:"capacity_output_tok_s" unit:"tok/s" doc:"Output tokens a second at the highest load within the SLO."`
	InputTokS      *float64 `json:"capacity_input_tok_s" unit:"tok/s" doc:"Prompt tokens a second at that load."`
	RequestS       *float64 `json:"capacity_request_s" unit:"req/s" doc:"Requests served a second at that load."`
	USDPerMTok     *float64 `json:"capacity_usd_per_mtok" unit:"USD/Mtok" doc:"The cost of a million output tokens at that load or, for embeddings, of input tokens."`
	USDPerKRequest *float64 `json:"capacity_usd_per_krequest" unit:"USD" doc:"The cost of 1,000 requests at that load."`
	Warnings       []string `json:"capacity_warnings" doc:"Codes of the doubts about that load, as a JSON list."`
	PeakUsers      *int     `json:"peak_users" doc:"The users that gave the highest throughput, with no latency limit and at most 1% of requests lost."`
	PeakRate       *float64 `json:"peak_rate" unit:"req/s" doc:"The same, for an open loop."`
	PeakSpeed      *float64 `json:"peak_speed" unit:"times" doc:"The same, for a trace."`
	PeakOutput     *float64 `json:"peak_output_tok_s" unit:"tok/s" doc:"Output tokens a second at the peak."`
	PeakInput      *float64 `json:"peak_input_tok_s" unit:"tok/s" doc:"Prompt tokens a second at the peak."`
	PeakCost       *float64 `json:"peak_usd_per_mtok" unit:"USD/Mtok" doc:"The cost of a million tokens at the peak."`
	PeakWarnings   []string `json:"peak_warnings" doc:"Codes of the doubts about the peak, as a JSON list."`
	Origin         origin
}

func newCapacityRow(runID string, p judge.Profile, from origin) capacityRow {
	row := capacityRow{
		RunID:       runID,
		Profile:     p.Name,
		Status:      p.Status,
		Limits:      p.LimitsText,
		Pause:       p.Pause,
		MaxLoad:     p.MaxLoad,
		FirstToFail: p.FirstToFail,
		Origin:      from,
	}
	if level := p.AtCapacity(); level != nil {
		row.OutputTokS = level.OutputTokS
		row.InputTokS = level.InputTokS
		row.RequestS = level.RequestS
		row.USDPerMTok = level.Cost()
		row.USDPerKRequest = level.USDPerKRequest
		row.Warnings = level.Warnings
	}
	if peak := judge.Peak(p.Levels); peak != nil {
		row.PeakUsers = peak.Users
		row.PeakRate = peak.Rate
		row.PeakSpeed = peak.Speed
		row.PeakOutput = peak.OutputTokS
		row.PeakInput = peak.InputTokS
		row.PeakCost = peak.Cost()
		row.PeakWarnings = peak.Warnings
	}
	return row
}
