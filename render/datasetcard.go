package render

import (
	"bytes"
	_ "embed" // for the card's template
	"net/url"
	"slices"
	"strings"
	"text/template"

	"infercard/internal/figure"
	"infercard/internal/results"
	"infercard/internal/terminal"
)

//go:embed datasetcard.md.tmpl
var datasetCardText string

// Go's %q writes only escapes that a double-quoted YAML string has too.
var datasetCardTemplate = template.Must(template.New("README.md").
	Funcs(template.FuncMap{"text": terminal.EscapeMarkdown}).
	Parse(datasetCardText))

// datasetCard is the data of data/README.md, which makes the folder a dataset for the Hugging Face Hub.
type datasetCard struct {
	Title, Description, URL, License string
	HubLicense                       hubLicense
	// Tables leaves out those with no rows, which the Hub cannot load.
	Tables  []tableDescription
	Queries []query
	Credits []creditedRuns
}

// creditedRuns has no Credit for the owner's.
type creditedRuns struct{ Credit, Runs string }

func (s *site) writeDatasetCard(tables *dataTables) (download, error) {
	view := datasetCard{
		Title:       s.Title,
		Description: dataDescription,
		URL:         s.URL,
		License:     s.License,
		HubLicense:  hubLicenseOf(s.License),
		Queries:     queries(func(file string) string { return file }),
	}
	for _, table := range tables.all {
		if len(table.lengths) > 0 {
			view.Tables = append(view.Tables, table.tableDescription)
		}
	}
	for _, runs := range results.GroupBy(s.index.runs, func(run results.Stored) string { return run.Run.Credit }) {
		view.Credits = append(view.Credits, creditedRuns{runs[0].Run.Credit, figure.Plural(len(runs), "run")})
	}
	var text bytes.Buffer
	if err := datasetCardTemplate.Execute(&text, view); err != nil {
		return download{}, err
	}
	return s.writeDownload("data/", "README.md", piecesOf(text.Bytes()))
}

// A hubLicense is a licence as the Hub takes it: one of its own ids, or else "other" with a name and any link.
type hubLicense struct{ ID, Name, Link string }

// hubLicenseIDs are those of the Hub's ids that suit data.
var hubLicenseIDs = strings.Fields(`
	cc0-1.0 cc-by-3.0 cc-by-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cc-by-nc-4.0 cc-by-nd-4.0 cc-by-nc-sa-4.0 cc-by-nc-nd-4.0
	cdla-sharing-1.0 cdla-permissive-1.0 cdla-permissive-2.0 c-uda odc-by odbl pddl etalab-2.0
	apache-2.0 mit bsd-2-clause bsd-3-clause mpl-2.0 gpl-3.0 agpl-3.0 unlicense`)

func hubLicenseOf(license string) hubLicense {
	if license == "" {
		return hubLicense{}
	}
	name := results.Slug(license)
	if i := slices.IndexFunc(hubLicenseIDs, func(id string) bool { return results.Slug(id) == name }); i >= 0 {
		return hubLicense{ID: hubLicenseIDs[i]}
	}
	address, err := url.Parse(license)
	if err == nil && address.Scheme == "https" && !strings.Contains(license, " ") {
		return hubLicense{ID: "other", Name: results.Slug(address.Host + address.Path), Link: address.String()}
	}
	return hubLicense{ID: "other", Name: name}
}
