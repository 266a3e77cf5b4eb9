package render

import (
	"strings"

	"infercard/internal/board"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// rankedRow is what rows of leaderboard and of accuracy have alike.
// The run's own columns go by other names, since one that is null would keep the row from joining its run.
type rankedRow struct {
	BoardID    string `json:"board_id" doc:"The id of the leaderboard, which is its page's name, or of the accuracy table."`
	Board      string `json:"board" doc:"Its title."`
	Rank       *int   `json:"rank" doc:"The rank from 1. Null where the row has none."`
	Tied       bool   `json:"tied" doc:"The rank is shared, which the site marks with =."`
	Setup      string `json:"setup" doc:"The model and precision, as the site names them."`
	Detail     string `json:"hardware_and_engine" doc:"The hardware, engine and labels, as the site names them."`
	Flags      string `json:"flags" doc:"The site's marks on the row, with commas between."`
	MeasuredBy string `json:"measured_by" doc:"The run's credit. Null for the site's owner."`
	MeasuredAt string `json:"measured_at" doc:"When the run began, in UTC."`
	RunID      string `json:"run_id" doc:"The run that the row shows."`
	Origin     origin
	Replicated replications
	IsCurrent  bool `json:"is_current" doc:"Always true here, so that a join keeps only the result that the board shows."`
	SiteOrder  int  `json:"site_order" doc:"Sort by this for the site's order: board by board, and row by row."`
}

// replications is what others' runs of a row's setup say of it.
type replications struct {
	Agreeing    int           `json:"replications_agreeing" doc:"Others' runs of the setup that agree with the row, within the noise."`
	Disagreeing int           `json:"replications_disagreeing" doc:"Those that do not."`
	All         []replication `json:"replications" doc:"Each one's run_id, credit and verdict (agrees, disagrees or not known), as a JSON list."`
}

type replication struct {
	RunID   string `json:"run_id"`
	Credit  string `json:"credit"`
	Verdict string `json:"verdict"`
}

func replicationsOf(others board.Replications) replications {
	r := replications{Agreeing: others.Count(judge.Agrees), Disagreeing: others.Count(judge.Disagrees)}
	for _, other := range others {
		r.All = append(r.All, replication{RunID: other.Run.RunID, Credit: other.Run.Credit, Verdict: other.Verdict})
	}
	return r
}

func newRankedRow(run *board.Digest, shown setupRow, unverified bool) rankedRow {
	return rankedRow{
		Setup:      shown.Title,
		Detail:     shown.Detail,
		Flags:      strings.Join(shown.Flags, ", "),
		MeasuredBy: run.Run.Credit,
		MeasuredAt: run.Run.StartedAt,
		RunID:      run.Run.RunID,
		Origin:     originOf(run.Run, setupID{run.Run.ID()}, unverified),
		Replicated: replicationsOf(shown.Byline.all),
		IsCurrent:  true,
	}
}

func (r *rankedRow) setPlace(place judge.Place) {
	r.Rank = nullIfZero(place.Rank)
	r.Tied = place.Tied
}

// A leaderboardRow is a row of data/leaderboard.parquet. Its figures are of merged repeats, and so have
// other names than those of a single level.
type leaderboardRow struct {
	Ranked        rankedRow
	View          string   `json:"view" doc:"slo takes each setup at its highest load within the SLO, and batch at its peak throughput."`
	IsDefaultView bool     `json:"is_default_view" doc:"The board's page opens on this view. Where no setup meets the SLO, that is batch, and there is no slo view."`
	RankedBy      string   `json:"ranked_by" doc:"The column that the rank goes by: cost_per_mtok, tok_s_per_gpu or tok_s."`
	JudgedBy      string   `json:"judged_by" doc:"The board's limits, which may differ from a run's own. Null in the batch view."`
	InputLength   *float64 `json:"board_input_length" unit:"tokens" doc:"The workload's mean prompt length, as it was asked for."`
	OutputLength  *float64 `json:"board_output_length" unit:"tokens" doc:"Its mean output length."`
	LoadKind      string   `json:"load_kind" doc:"What a load counts: users, people, rate or speed."`
	Load          *float64 `json:"load" doc:"The load that the figures are at: the highest within the SLO, or that of the peak. 0 where none passes."`
	FirstFail     *float64 `json:"first_fail_load" doc:"The lightest load that breaks the SLO. Null where none did, so that load is a lower bound."`
	Cost          *float64 `json:"cost_per_mtok" unit:"USD/Mtok" doc:"The cost of a million output tokens at that load or, for embeddings, of input tokens."`
	PerKRequest   *float64 `json:"cost_per_krequest" unit:"USD" doc:"The cost of 1,000 requests at that load."`
	TokS          *float64 `json:"tok_s" unit:"tok/s" doc:"Those tokens a second, over all users."`
	PerGPU        *float64 `json:"tok_s_per_gpu" unit:"tok/s" doc:"That throughput over the number of GPUs."`
	Speed         *float64 `json:"tok_s_per_user" unit:"tok/s/user" doc:"The pace that one user sees."`
	PerJoule      *float64 `json:"tok_per_joule" unit:"tok/J" doc:"Output tokens for each joule of the GPUs."`
	Wait          *float64 `json:"wait_p99_ms" unit:"ms" doc:"The wait for the first token that 99 requests in 100 stay within."`
	InFlight      *float64 `json:"in_flight" doc:"Requests at once."`
	Cached        *float64 `json:"cached_percent" unit:"%" doc:"Prompt tokens found in the cache."`
	Price         *float64 `json:"cost_per_hour" unit:"USD/h" doc:"The price of the whole machine."`
	Doubts        []string `json:"load_warnings" doc:"Codes of the doubts about that load, as a JSON list."`
	CitedTask     string   `json:"cited_task" doc:"The task whose scores the board's page first shows."`
	CitedScore    *float64 `json:"cited_score" unit:"share" doc:"The setup's score on it, or that of the same model and precision."`
	CitedNote     string   `json:"cited_note" doc:"Says where that score is partial, in doubt or from another setup."`
}

// rankedColumns gives the column of a leaderboardRow by a ranking's By.
var rankedColumns = map[string]string{
	judge.ByCost:   "cost_per_mtok",
	judge.ByPerGPU: "tok_s_per_gpu",
	judge.ByTokS:   "tok_s",
}

func (s *site) leaderboardRows() []leaderboardRow {
	var rows []leaderboardRow
	for _, b := range s.boards {
		unranked := s.unrankedRows(b)
		for i, ranking := range viewsOf(b) {
			for _, k := range ranking.Order {
				row := unranked[k]
				row.IsDefaultView = i == 0
				row.Ranked.SiteOrder = len(rows) + 1
				row.setView(ranking, b.Limits.String())
				row.setFigures(b.Rows[k].Entry, ranking.Standings[k])
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// viewsOf gives the rankings that a board's page offers, the one that it opens on first.
func viewsOf(b placedBoard) []judge.Ranking {
	if b.Ranking.Batch {
		return []judge.Ranking{b.Ranking}
	}
	var entries []judge.Entry
	for _, row := range b.Rows {
		entries = append(entries, row.Entry)
	}
	return []judge.Ranking{b.Ranking, judge.Rank(entries, judge.View{Batch: true})}
}

// unrankedRows gives what a board's rows have in any view.
func (s *site) unrankedRows(b placedBoard) []leaderboardRow {
	id := b.ID()
	stated := lengthsOf(b.Protocol)
	tasks := b.tasksCited(s.tasks)
	var rows []leaderboardRow
	for _, shown := range b.Rows {
		row := leaderboardRow{
			Ranked:       newRankedRow(shown.Digest, s.rankedRowFor(shown), shown.Unverified.Levels),
			InputLength:  stated.Input,
			OutputLength: stated.Output,
			LoadKind:     b.LoadKind().Name,
		}
		row.Ranked.BoardID = id
		row.Ranked.Board = b.Label
		if len(tasks) > 0 {
			row.setCited(tasks[0], shown.Digest)
		}
		rows = append(rows, row)
	}
	return rows
}

func (r *leaderboardRow) setCited(task board.Task, run *board.Digest) {
	r.CitedTask = task.Task
	if score, found := cite(task, run); found {
		r.CitedScore = &score.Score
		r.CitedNote = score.Note
	}
}

func (r *leaderboardRow) setView(ranking judge.Ranking, limits string) {
	r.RankedBy = rankedColumns[ranking.By]
	if ranking.Batch {
		r.View = "batch"
		return
	}
	r.View = "slo"
	r.JudgedBy = limits
}

func (r *leaderboardRow) setFigures(entry judge.Entry, at judge.Standing) {
	known := func(value float64) *float64 { return nullIfZero(figure.SevenDigits(value)) }
	r.Ranked.setPlace(at.Place)
	if at.Known {
		r.Load = &at.Max
	}
	r.FirstFail = known(at.FirstFail)
	r.Cost = known(at.Cost)
	r.PerKRequest = known(at.PerKRequest)
	r.TokS = known(at.TokS)
	r.PerGPU = known(at.PerGPU)
	r.Price = known(at.Price)
	r.Doubts = entry.WarningsAt(at)
	if at.At < 0 {
		return
	}
	level := entry.Levels[at.At]
	r.Speed = known(level.Speed)
	r.PerJoule = known(level.PerJoule)
	r.Wait = known(level.MS[waitFigure])
	r.InFlight = known(level.InFlight)
	r.Cached = level.Cached
}

// An accuracyRow is a row of data/accuracy.parquet.
type accuracyRow struct {
	Ranked    rankedRow
	Task      string   `json:"task" doc:"The task's name."`
	Terms     string   `json:"terms" doc:"The table's metric, shots, dataset and sampling, as the site gives them."`
	Score     *float64 `json:"headline_score" unit:"share" doc:"The task's main score, from 0 to 1, which the rank goes by."`
	Margin    *float64 `json:"margin" unit:"share" doc:"Its standard error or, where every answer is right or none, 1/(n+1)."`
	Questions *int     `json:"questions" doc:"Questions graded."`
	Coverage  string   `json:"coverage" doc:"The same in words, which say where the score is partial."`
	Doubts    string   `json:"score_doubts" doc:"The site's doubts about the score, with commas between."`
}

func (s *site) accuracyRows() []accuracyRow {
	var rows []accuracyRow
	for _, task := range s.tasks {
		for _, table := range task.Tables {
			rows = append(rows, s.rowsOfTable(task, table)...)
		}
	}
	for i := range rows {
		rows[i].Ranked.SiteOrder = i + 1
	}
	return rows
}

func (s *site) rowsOfTable(task board.Task, table board.TaskTable) []accuracyRow {
	shown := s.newAccuracyTable(task, table)
	id := table.Rows[0].BoardID()
	title := figure.Join(" · ", shown.Title, shown.Unlike)
	if task.Simulated {
		title += " · " + results.Simulated
	}
	var rows []accuracyRow
	for i, row := range table.Rows {
		ranked := newRankedRow(row.Digest, shown.Rows[i], row.Unverified.HasTask(task.Task))
		ranked.BoardID = id
		ranked.Board = title
		ranked.setPlace(row.Place)
		rows = append(rows, accuracyRow{
			Ranked:    ranked,
			Task:      task.Task,
			Terms:     shown.Terms,
			Score:     row.Score.Score.Score,
			Margin:    row.Score.Margin(),
			Questions: row.Score.N,
			Coverage:  row.Score.Coverage(),
			Doubts:    row.Score.DoubtsInBrief(),
		})
	}
	return rows
}
