package render

import (
	"encoding/json"
	"errors"
	"path"
	"slices"

	"infercard/internal/results"
)

const dataDescription = "Measured latency, throughput, energy, cost and accuracy of language models " +
	"on given hardware and serving engines, as Parquet and CSV."

// dataPage is the data of data.html.
type dataPage struct {
	Tables  []tableDescription
	Queries []query
	// Metadata is a schema.org Dataset.
	Metadata map[string]any
}

func (s *site) writeData(tables *dataTables) error {
	s.settle(tables.standings)
	leaderboard := newTablePart(leaderboardTable, s.leaderboardRows(), nil)
	accuracy := newTablePart(accuracyDataTable, s.accuracyRows(), nil)
	errs := []error{tables.add(leaderboard, accuracy)}
	var tableFiles []download
	for _, table := range tables.all {
		files, err := table.write(s)
		tableFiles = append(tableFiles, files...)
		errs = append(errs, err)
	}
	cardFile, cardErr := s.writeDatasetCard(tables)
	if err := errors.Join(append(errs, cardErr)...); err != nil {
		return err
	}

	manifestErr := s.writeManifest(slices.Concat(tableFiles, []download{cardFile}, tables.runDownloads))
	view := dataPage{Tables: dataDictionary(), Queries: queries(s.tableAddress), Metadata: s.metadata(tableFiles)}
	pageErr := s.writePage("data.html", page{
		Path:        "data/index.html",
		Title:       "Data",
		Description: dataDescription,
		Scripts:     []string{"copy"},
		Data:        view,
	})
	return errors.Join(manifestErr, pageErr)
}

// tableAddress is on the site or, where that has no address, beside a reader who has downloaded the file.
func (s *site) tableAddress(file string) string {
	if s.URL == "" {
		return file
	}
	return s.address("data/" + file)
}

func (s *site) writeManifest(downloads []download) error {
	manifest := map[string]any{"format_version": results.FormatVersion, "files": downloads}
	encoded, err := json.MarshalIndent(manifest, "", " ")
	if err != nil {
		return err
	}
	return s.out.write("data/manifest.json", append(encoded, '\n'))
}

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
