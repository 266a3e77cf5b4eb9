package summary

import (
	"iter"

	"infercard/internal/results"
)

// finishedSizes are the sizes of a level's finished requests. They stand in for the counts that others lack.
type finishedSizes struct {
	chunks, input, output mean
	// countedChunks covers only the requests whose output the server counted.
	countedChunks, hidden mean
}

func sizesOfFinished(requests iter.Seq[results.Request]) (sizes finishedSizes) {
	for r := range requests {
		if r.Outcome != results.OK {
			continue
		}
		sizes.chunks.add(float64(r.Chunks))
		sizes.input.addCount(r.InputTokens)
		if r.OutputTokens != nil {
			sizes.output.addCount(r.OutputTokens)
			sizes.hidden.addCount(r.HiddenTokens)
			sizes.countedChunks.add(float64(r.Chunks))
		}
	}
	return sizes
}

// measureThroughput credits each request with the share of its chunks that
// arrived inside the window. One that was cancelled has no count of its own,
// and is taken to be like the level's finished ones.
func measureThroughput(f *results.Figures, requests iter.Seq[results.Request], w window) {
	finished := sizesOfFinished(requests)
	meanChunks := results.OrZero(finished.chunks.value())
	meanInput := results.OrZero(finished.input.value())

	var served, inputTokens, outputTokens float64
	cancelledInside := false
	for r := range requests {
		if r.HasFailed() || r.ChunksInWindow == 0 {
			continue
		}
		chunksInside := float64(r.ChunksInWindow)
		allChunks := float64(r.Chunks)
		if r.Outcome == results.Cancelled {
			cancelledInside = true
			allChunks = max(allChunks, meanChunks)
		}
		shareInside := chunksInside / allChunks
		served += shareInside
		inputTokens += shareInside * countOr(r.InputTokens, meanInput)
		if r.OutputTokens != nil {
			outputTokens += float64(*r.OutputTokens) * chunksInside / float64(r.Chunks)
		} else if finished.countedChunks.sum > 0 {
			outputTokens += chunksInside * finished.output.sum / finished.countedChunks.sum
		}
	}

	noneFinished := finished.chunks.n == 0
	if noneFinished && cancelledInside {
		return // tokens came, but nothing finished to say how many
	}
	f.RequestS = new(served / w.seconds())
	if finished.input.n > 0 || noneFinished {
		f.InputTokS = new(inputTokens / w.seconds())
	}
	if finished.output.n > 0 || noneFinished {
		f.OutputTokS = new(outputTokens / w.seconds())
	}
	if finished.countedChunks.sum > 0 {
		streamed := finished.output.sum - finished.hidden.sum
		f.TokensPerChunk = new(streamed / finished.countedChunks.sum)
	}
}
