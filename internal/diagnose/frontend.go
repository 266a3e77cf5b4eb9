package diagnose

import (
	"fmt"

	"infercard/internal/figure"
	"infercard/internal/results"
)

// frontendBound needs both gauges, and the client's own figures to agree with them.
func frontendBound(v levelView) string {
	inFlight := v.InFlight()
	outside := inFlight - results.OrNaN(v.RunningMean) - results.OrNaN(v.WaitingMean)
	manyOutside := outside >= max(2, 0.1*inFlight)
	if !manyOutside || v.clientHidesCause() {
		return ""
	}
	piledUp := repliesPiledUp(v)
	laggedItsEngine := piledUp != "" && outside > *v.WaitingMean
	if !laggedItsEngine && !v.waitedOutside(outside) {
		return ""
	}
	sent := fmt.Sprintf("At %s, %s requests were in flight", v.Name(), figure.OneDecimal(inFlight))
	seen := figure.OneDecimal(*v.RunningMean) + " running and " + figure.OneDecimal(*v.WaitingMean) + " waiting"
	return figure.Join(" ", sent+" but the engine had only "+seen+", so the rest were held in front of it.", piledUp)
}

// waitedOutside reports whether the requests that the engine did not have account for the wait.
func (v levelView) waitedOutside(outside float64) bool {
	outsideAtPeak := v.InFlight() - results.OrNaN(v.RunningMax) - results.OrNaN(v.WaitingMax)
	inEngineAtPeak := outsideAtPeak <= min(outside/2, v.InFlight()/4)
	// Readings come twice a second, and can miss short requests altogether.
	slow := v.e2e().to >= 1000 || v.e2e().roseBy(2, 50)
	if inEngineAtPeak || !slow {
		return false
	}
	mostWereOutside := outside >= v.InFlight()/2
	if v.IsEmbedding() { // one that ends within a step of the engine is never counted as running
		return mostWereOutside && results.OrZero(v.RunningMax) > 0 && results.OrZero(v.GPUUtilMean) < 0.8
	}
	outsideMS := v.e2e().to * outside / v.InFlight() // by Little's law
	explainsAddedWait := v.ttftRoseSharply() && outsideMS >= v.ttft().added()/2 && v.ttft().added() >= outsideMS/2
	return explainsAddedWait || mostWereOutside && v.ttftIsLargeShare()
}

// repliesPiledUp holds where requests slowed while the engine wrote faster than its API server sent.
func repliesPiledUp(v levelView) string {
	if !v.chunksGrew() || !v.e2e().roseBy(1.1, 0) || v.clientHidesCause() {
		return ""
	}
	const sentence = "The API server fell behind its engine: a chunk held %s tokens at %s, and %s at %s."
	from, to := figure.OneDecimal(*v.lightest.TokensPerChunk), figure.OneDecimal(*v.TokensPerChunk)
	return fmt.Sprintf(sentence, to, v.Name(), from, v.lightest.Name())
}
