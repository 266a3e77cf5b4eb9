package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/results"
)

const dataDescription = "Measured latency, throughput, energy, cost and accuracy of language models on given hardware and serving engines, as Parquet and CSV."

// dataPage is the data of data.html.
type dataPage struct {
	Tables   []described
	Snippets []snippet
	// Metadata is a schema.org Dataset.
	Metadata map[string]any
}

type described struct {
	Name, Row    string
	Consolidated bool
	Columns      []results.Column
}

type snippet struct{ Name, Code string }

func (s *site) writeData(t *tables) error {
	runs, err1 := t.runs.write(s, "runs")
	levels, err2 := t.levels.write(s, "levels")
	scores, err3 := t.scores.write(s, "scores")
	consolidated := slices.Concat(runs, levels, scores)
	manifest, err4 := json.MarshalIndent(map[string]any{"format_version": results.FormatVersion, "files": slices.Concat(consolidated, t.files)}, "", " ")
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return err
	}
	view := dataPage{Snippets: s.snippets(), Metadata: s.metadata(consolidated), Tables: []described{
		{"runs", "run, with the price and SLO that this site uses", true, results.Columns[results.Run]()},
		{"levels", "profile, load and repeat, each judged alone", true, results.Columns[levelRow]()},
		{"scores", "task, metric and subject", true, results.Columns[scoreRow]()},
		{"requests", "request, failed ones too", false, results.Columns[results.Request]()},
		{"gaps", "level and bucket of inter-token times", false, results.Columns[results.Gap]()},
		{"telemetry", "reading of the GPUs, the server or the client", false, results.Columns[results.Telemetry]()},
		{"samples", "question", false, results.Columns[results.Sample]()},
	}}
	return errors.Join(s.out.write("data/manifest.json", append(manifest, '\n')),
		s.writePage("data.html", page{Path: "data/index.html", Title: "Data", Description: dataDescription, Scripts: []string{"copy"}, Data: view}))
}

// snippets read from the site's address or, where it has none, from its folder.
func (s *site) snippets() []snippet {
	levels, runs := s.address("data/levels.parquet"), s.address("data/runs.parquet")
	sql := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	return []snippet{
		{"DuckDB", fmt.Sprintf(`SELECT run_id, model, hardware, profile, max(output_tok_s) AS output_tok_s
FROM %s AS levels
JOIN %s AS runs USING (run_id)
WHERE levels.slo = 'pass' AND runs.source <> 'simulated'
GROUP BY ALL ORDER BY output_tok_s DESC;`, sql(levels), sql(runs))},
		{"pandas", fmt.Sprintf(`import pandas as pd

levels = pd.read_parquet(%s)
runs = pd.read_parquet(%s, columns=["run_id", "model", "hardware"])
passing = levels[(levels.slo == "pass") & (levels.source != "simulated")].merge(runs)
best = passing.groupby(["run_id", "model", "hardware", "profile"], dropna=False).output_tok_s.max()
print(best.sort_values(ascending=False))`, strconv.Quote(levels), strconv.Quote(runs))},
	}
}

func (s *site) metadata(files []file) map[string]any {
	var downloads []map[string]any
	for _, f := range files {
		address, kind := f.Name, "text/csv"
		if s.URL != "" {
			address = s.address(f.URL)
		}
		if path.Ext(f.Name) == ".parquet" {
			kind = "application/vnd.apache.parquet"
		}
		downloads = append(downloads, map[string]any{"@type": "DataDownload", "name": f.Name, "contentUrl": address, "encodingFormat": kind, "sha256": f.SHA256})
	}
	dataset := map[string]any{"@context": "https://schema.org", "@type": "Dataset", "name": s.Title, "description": dataDescription, "distribution": downloads}
	var newest string
	if s.HasRuns() {
		newest = s.index.runs[0].Run.StartedAt
	}
	for key, value := range map[string]string{"url": s.URL, "license": s.License, "dateModified": newest} {
		if value != "" {
			dataset[key] = value
		}
	}
	return dataset
}
