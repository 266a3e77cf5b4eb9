package render

import (
	"slices"
	"strings"

	"infercard/internal/results"
)

// A tableDescription is a table's entry in the data dictionary.
type tableDescription struct {
	Name string
	// Row completes the words "A row for each".
	Row string
	// Consolidated is true of a table that is published for all runs together.
	Consolidated bool
	// own are the columns of the row type, and late those of its standing.
	own, late []results.Column
}

// Columns lists them as they are published.
func (t tableDescription) Columns() []results.Column { return slices.Concat(t.own, t.late) }

// Tables that are joined share only columns that are never null, and equal in rows that belong together.
// So a stored column whose name another table uses is renamed here.
var (
	leaderboardTable  = consolidated[leaderboardRow]("leaderboard", "row of each leaderboard, in each view", nil)
	accuracyDataTable = consolidated[accuracyRow]("accuracy", "row of each accuracy table", nil)

	runsTable = consolidated[runRow]("runs", "run, with the price and SLO that this site uses",
		renames{"slo": "run_slo"}, "run_is_current")
	capacityTable = consolidated[capacityRow]("capacity", "run and profile: max users, peak throughput and their costs",
		renames{"batch": "capacity_batch"}, "board_id", "is_current")
	levelsTable = consolidated[levelRow]("levels", "profile, load and repeat, each judged alone",
		renames{"started_at": "level_started_at"}, "board_id", "is_current")
	classesTable = consolidated[classRow]("classes", "class of a mix, in each of its levels",
		renames{"class_name": "class"}, "board_id", "is_current")
	scoresTable = consolidated[scoreRow]("scores", "task, metric and subject", nil, "board_id", "is_current")
)

func dataDictionary() []tableDescription {
	return []tableDescription{
		leaderboardTable, accuracyDataTable, runsTable, capacityTable, levelsTable, classesTable, scoresTable,
		perRun[results.Request]("requests", "request, failed ones too"),
		perRun[results.Gap]("gaps", "level and bucket of inter-token times"),
		perRun[results.Telemetry]("telemetry", "reading of the GPUs, the server or the client"),
		perRun[results.Sample]("samples", "question"),
	}
}

// renames gives the published name by the stored one.
type renames map[string]string

// dateColumns are text in a row, and timestamps in Parquet.
var dateColumns = []string{"started_at", "imported_at", "price_date", "measured_at"}

func consolidated[Row any](name, row string, renamed renames, late ...string) tableDescription {
	own := slices.Clone(results.Columns[Row]())
	for i, column := range own {
		if slices.Contains(dateColumns, column.Name) {
			own[i].Type = results.TypeTime
			own[i].Doc = strings.Replace(column.Doc, ", as RFC 3339", "", 1)
		}
		if published, isRenamed := renamed[column.Name]; isRenamed {
			own[i].Name = published
		}
	}
	return tableDescription{
		Name:         name,
		Row:          row,
		Consolidated: true,
		own:          own,
		late:         results.ColumnsNamed[standing](late...),
	}
}

func perRun[Row any](name, row string) tableDescription {
	return tableDescription{Name: name, Row: row, own: results.Columns[Row]()}
}
