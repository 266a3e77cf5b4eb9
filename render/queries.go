package render

import (
	"regexp"
	"strconv"
	"strings"
)

// A query is one question to the tables, in each language.
type query struct {
	Title    string
	Snippets []snippet
}

type snippet struct{ Name, Code string }

// In these, {NAME.parquet} stands for that file's quoted address.
const (
	leaderboardSQL = `SELECT board, rank, tied, setup, hardware_and_engine, load, tok_s, cost_per_mtok, run_id
FROM {leaderboard.parquet}
WHERE is_default_view
ORDER BY site_order;`

	leaderboardPandas = `import pandas as pd

leaderboard = pd.read_parquet({leaderboard.parquet})
rows = leaderboard[leaderboard.is_default_view].sort_values("site_order")
print(rows[["board", "rank", "tied", "setup", "hardware_and_engine", "load", "tok_s", "cost_per_mtok", "run_id"]])`

	accuracySQL = `SELECT board, rank, tied, setup, hardware_and_engine, headline_score, margin, run_id
FROM {accuracy.parquet}
ORDER BY site_order;`

	accuracyPandas = `import pandas as pd

rows = pd.read_parquet({accuracy.parquet}).sort_values("site_order")
print(rows[["board", "rank", "tied", "setup", "hardware_and_engine", "headline_score", "margin", "run_id"]])`

	levelsSQL = `SELECT board, rank, setup, users, rate, repeat, output_tok_s, ttft_p99_ms, run_id
FROM {leaderboard.parquet}
NATURAL JOIN {levels.parquet}
WHERE is_default_view AND NOT superseded
ORDER BY site_order, users, rate, speed, repeat;`

	levelsPandas = `import pandas as pd

leaderboard = pd.read_parquet({leaderboard.parquet})
levels = pd.read_parquet({levels.parquet})
rows = leaderboard.merge(levels).query("is_default_view and not superseded")
rows = rows.sort_values(["site_order", "users", "rate", "speed", "repeat"])
print(rows[["board", "rank", "setup", "users", "rate", "repeat", "output_tok_s", "ttft_p99_ms", "run_id"]])`
)

var tablePlaceholder = regexp.MustCompile(`\{\w+\.parquet\}`)

// queries read each file from the address that is given for it.
func queries(address func(file string) string) []query {
	fill := func(code string, quote func(string) string) string {
		return tablePlaceholder.ReplaceAllStringFunc(code, func(placeholder string) string {
			return quote(address(strings.Trim(placeholder, "{}")))
		})
	}
	inBoth := func(sql, pandas string) []snippet {
		return []snippet{{"DuckDB", fill(sql, quoteSQL)}, {"pandas", fill(pandas, strconv.Quote)}}
	}
	return []query{
		{"The leaderboards, as the site shows them", inBoth(leaderboardSQL, leaderboardPandas)},
		{"The accuracy tables", inBoth(accuracySQL, accuracyPandas)},
		{"The measured loads behind each leaderboard row", inBoth(levelsSQL, levelsPandas)},
	}
}

func quoteSQL(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
