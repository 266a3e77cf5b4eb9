package card

import (
	"infercard/internal/diagnose"
	"infercard/internal/engine"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

type Terms = judge.Terms

func New(stored results.Stored, terms Terms) Card { return Of(stored, terms, engine.About(stored.Run)) }

var Choices = results.Run.Choices
var Dollars = figure.Dollars
var Format = figure.Format
var Text = figure.Text
var Join = figure.Join

const IgnoreEOSAdvice = diagnose.IgnoreEOSAdvice

var MayFailByIgnoreEOS = diagnose.MayFailByIgnoreEOS
var LeftOutNote = figure.LeftOut
var LoadKindOf = results.Protocol.LoadKind

func CostPerMTok(price, tokS *float64) *float64 { return results.Ratio(price, tokS, 1e6/3600) }
