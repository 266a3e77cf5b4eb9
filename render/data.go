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

const dataDescription = "Measured latency, throughput, energy, cost and accuracy of language models " +
	"on given hardware and serving engines, as Parquet and CSV."

// dataPage is the data of data.html.
type dataPage struct {
	Tables   []tableDescription
	Snippets []snippet
	// Metadata is a schema.org Dataset.
	Metadata map[string]any
}

// A tableDescription is a table's entry in the data dictionary.
type tableDescription struct {
	Name string
	// Row completes the words "A row for each".
	Row string
	// Consolidated is true of a table that is published for all runs together.
	Consolidated bool
	Columns      []results.Column
}

type snippet struct{ Name, Code string }

func (s *site) writeData(tables *dataTables) error {
	runs, runsErr := tables.runs.write(s, "runs")
	levels, levelsErr := tables.levels.write(s, "levels")
	scores, scoresErr := tables.scores.write(s, "scores")
	capacity, capacityErr := tables.capacity.write(s, "capacity")
	if err := errors.Join(runsErr, levelsErr, scoresErr, capacityErr); err != nil {
		return err
	}
	consolidated := slices.Concat(runs, levels, scores, capacity)

	manifestErr := s.writeManifest(slices.Concat(consolidated, tables.runDownloads))
	view := dataPage{Tables: dataDictionary(), Snippets: s.snippets(), Metadata: s.metadata(consolidated)}
	pageErr := s.writePage("data.html", page{
		Path:        "data/index.html",
		Title:       "Data",
		Description: dataDescription,
		Scripts:     []string{"copy"},
		Data:        view,
	})
	return errors.Join(manifestErr, pageErr)
}

func (s *site) writeManifest(downloads []download) error {
	manifest := map[string]any{"format_version": results.FormatVersion, "files": downloads}
	encoded, err := json.MarshalIndent(manifest, "", " ")
	if err != nil {
		return err
	}
	return s.out.write("data/manifest.json", append(encoded, '\n'))
}

func dataDictionary() []tableDescription {
	return []tableDescription{
		describeConsolidated[capacityRow]("capacity", "run and profile: max users, peak throughput and their costs"),
		describeConsolidated[results.Run]("runs", "run, with the price and SLO that this site uses"),
		describeConsolidated[levelRow]("levels", "profile, load and repeat, each judged alone"),
		describeConsolidated[scoreRow]("scores", "task, metric and subject"),
		describePerRun[results.Request]("requests", "request, failed ones too"),
		describePerRun[results.Gap]("gaps", "level and bucket of inter-token times"),
		describePerRun[results.Telemetry]("telemetry", "reading of the GPUs, the server or the client"),
		describePerRun[results.Sample]("samples", "question"),
	}
}

func describeConsolidated[Row any](name, row string) tableDescription {
	return tableDescription{Name: name, Row: row, Consolidated: true, Columns: results.Columns[Row]()}
}

func describePerRun[Row any](name, row string) tableDescription {
	return tableDescription{Name: name, Row: row, Columns: results.Columns[Row]()}
}

// Each snippet takes the quoted addresses of the levels and of the runs.
const (
	duckDBSnippet = `SELECT run_id, model, hardware, profile, max(output_tok_s) AS output_tok_s
FROM %s AS levels
JOIN %s AS runs USING (run_id)
WHERE levels.slo = 'pass' AND runs.source <> 'simulated'
GROUP BY ALL ORDER BY output_tok_s DESC;`

	pandasSnippet = `import pandas as pd

levels = pd.read_parquet(%s)
runs = pd.read_parquet(%s, columns=["run_id", "model", "hardware"])
passing = levels[(levels.slo == "pass") & (levels.source != "simulated")].merge(runs)
best = passing.groupby(["run_id", "model", "hardware", "profile"], dropna=False).output_tok_s.max()
print(best.sort_values(ascending=False))`
)

// snippets read from the site's address or, where it has none, from files that the reader has downloaded.
func (s *site) snippets() []snippet {
	levels, runs := "levels.parquet", "runs.parquet"
	if s.URL != "" {
		levels, runs = s.address("data/"+levels), s.address("data/"+runs)
	}
	return []snippet{
		{Name: "DuckDB", Code: fmt.Sprintf(duckDBSnippet, quoteSQL(levels), quoteSQL(runs))},
		{Name: "pandas", Code: fmt.Sprintf(pandasSnippet, strconv.Quote(levels), strconv.Quote(runs))},
	}
}

func quoteSQL(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func (s *site) metadata(downloads []download) map[string]any {
	var distribution []map[string]any
	for _, file := range downloads {
		distribution = append(distribution, s.downloadMetadata(file))
	}
	dataset := map[string]any{
		"@context":     "https://schema.org",
		"@type":        "Dataset",
		"name":         s.Title,
		"description":  dataDescription,
		"distribution": distribution,
	}

	optional := map[string]string{"url": s.URL, "license": s.License}
	if s.HasRuns() {
		newest := s.index.runs[0].Run
		optional["dateModified"] = newest.StartedAt
	}
	for key, value := range optional {
		if value != "" {
			dataset[key] = value
		}
	}
	return dataset
}

func (s *site) downloadMetadata(file download) map[string]any {
	address := file.Name
	if s.URL != "" {
		address = s.address(file.URL)
	}
	mediaType := "text/csv"
	if path.Ext(file.Name) == ".parquet" {
		mediaType = "application/vnd.apache.parquet"
	}
	return map[string]any{
		"@type":          "DataDownload",
		"name":           file.Name,
		"contentUrl":     address,
		"encodingFormat": mediaType,
		"sha256":         file.SHA256,
	}
}
