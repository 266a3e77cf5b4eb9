package judge

import (
	"math"
	"testing"

	"infercard/internal/results"
)

func TestALevelAndATaskPayForCacheWrites(t *testing.T) {
	var level Level
	level.InputTokensMean, level.CacheWriteTokensMean, level.OutputTokensMean = new(1000.0), new(800.0), new(10.0)
	score := results.Score{Headline: true, N: new(1000)}
	score.InputTokensMean, score.CacheWriteTokensMean, score.OutputTokensMean = new(1000.0), new(800.0), new(10.0)
	for want, price := range map[float64]*float64{2.5: nil, 3.7: new(4.0), 0.5: new(0.0)} {
		run := results.Run{TokenPrice: results.TokenPrice{Input: new(2.0), CacheWrite: price, Output: new(10.0)}}
		_, ofLevel := Point{Tokens: level.meanRequest()}.costs(PriceOf(run))
		ofTask := taskCost(run, score)
		if math.Abs(*ofLevel-want) > 1e-9 || math.Abs(*ofTask-want) > 1e-9 {
			t.Errorf("1,000 requests cost %v and %v, want %v", *ofLevel, *ofTask, want)
		}
	}
}
