package card

import (
	"slices"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// strained is the lightest level that failed, or else the heaviest. The profile must have one.
func (p Profile) strained() judge.Level {
	if i := slices.IndexFunc(p.Levels, func(l judge.Level) bool { return l.Verdict == judge.Fail }); i >= 0 {
		return p.Levels[i]
	}
	return p.Levels[len(p.Levels)-1]
}

// ByReplicaTitle names the load that ByReplica is of.
func (p Profile) ByReplicaTitle() string {
	if len(p.Levels) == 0 {
		return ""
	}
	return "By replica, at " + p.strained().Name()
}

// ByReplica shows how the router spread the load. It has no rows for one server.
func (p Profile) ByReplica() (t figure.Table) {
	if len(p.Levels) == 0 || p.strained().MetricsMislead() {
		return t
	}
	replicas := p.strained().ByReplica
	for _, column := range results.Columns[results.Replica]() {
		if slices.ContainsFunc(replicas, func(r results.Replica) bool { return column.Number(&r) != nil }) {
			t.Columns = append(t.Columns, column)
		}
	}
	for _, replica := range replicas {
		var texts []string
		for _, column := range t.Columns {
			texts = append(texts, figure.Text(column, &replica))
		}
		t.Rows = append(t.Rows, figure.RowOf(texts...))
	}
	return t
}
