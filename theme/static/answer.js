// Puts a ranking into words. It repeats render/answer.go, and the vector tests in render hold it to Go's answers.
"use strict";

/**
 * @typedef {{model: string, name: string, href: string, colour: number, text: string, caveat: string}} AnswerLine
 * @typedef {{notice: string, lines: AnswerLine[], caveat: string}} Answer
 * @typedef {{loadWords: string, tokens: string, ranking: Ranking}} Wording what the sentences depend on
 */
const answering = (() => {
  const { fewModels } = answerRules;
  const say = format.sayer(answerRules.sentences);

  /** @param {Shown} shown */
  const isRanked = (shown) => shown.standing.rank > 0;

  /** @type {(shown: Shown, text: string) => AnswerLine} */
  function lineAbout({ row }, text) {
    return { model: row.model, name: row.name, href: row.href, colour: row.colour, text, caveat: "" };
  }

  /** @param {Shown[]} byRank */
  function byModel(byRank) {
    /** @type {Map<string, Shown[]>} */
    const models = new Map();
    for (const shown of byRank) {
      const { model } = shown.row.facets;
      models.set(model, [...(models.get(model) ?? []), shown]);
    }
    return [...models.values()];
  }

  /** @type {(rivals: Shown[], ranking: Ranking) => string} */
  function whyUnranked(rivals, ranking) {
    if (rivals.some((shown) => shown.level)) return say("noRank");
    return say(ranking.batch ? "allLossy" : "noCapacity");
  }

  /** @type {(standing: Standing, wording: Wording) => string} */
  function figureOf(standing, { ranking, tokens }) {
    const { by } = ranking;
    if (by === "cost") return say(by, format.dollars(standing.cost), tokens);
    const sentence = by === "monthly" && !standing.machines ? "byToken" : by;
    const machines = format.countOf(standing.machines, "machine");
    return say(sentence, format.figure(standing[by]), machines, format.figure(100 * standing.full));
  }

  /** @type {(standing: Standing, wording: Wording) => string} */
  function loadOf({ max }, { loadWords }) {
    return loadWords ? `${format.figure(max)} ${loadWords}` : format.countOf(max, "user");
  }

  /** @type {(best: Shown, next: Shown, by: RankedBy) => string} */
  function marginOver(best, next, by) {
    const { name } = next.row;
    if (next.standing.rank === best.standing.rank) return say("tied", name);
    if (judging.isByPrice(by)) return say("dearer", name, format.margin(next.standing[by], best.standing[by]));
    const margin = format.margin(best.standing[by], next.standing[by]);
    return say(margin.endsWith("more") ? "moreThan" : "timesAs", margin, name);
  }

  /** @type {(rivals: Shown[], wording: Wording) => AnswerLine} */
  function lineFor(rivals, wording) {
    const { ranking } = wording;
    const [best] = rivals;
    if (!isRanked(best)) return { ...lineAbout(best, whyUnranked(rivals, ranking)), name: "", href: "" };
    const ranked = rivals.filter(isRanked);
    let text = figureOf(best.standing, wording);
    const load = ranking.by === "monthly" && !best.row.rates ? "eachHolds" : "withLoad";
    if (!ranking.batch) text += say(load, loadOf(best.standing, wording));
    if (ranked.length === 1) return lineAbout(best, say("onlyOne", text));
    const otherHardware = ranked.findIndex((shown) => shown.row.hardware !== best.row.hardware);
    const margin = marginOver(best, ranked[Math.max(1, otherHardware)], ranking.by);
    const claim = judging.isByPrice(ranking.by) ? "cheapest" : "mostWork";
    return lineAbout(best, say(claim, text, otherHardware > 1 ? margin + say("closer") : margin));
  }

  /** @type {(rivals: Shown[], ranking: Ranking) => string[]} */
  function caveatsOf(rivals, { by, batch }) {
    const [best] = rivals;
    if (!isRanked(best)) return [];
    const caveats = [...(best.row.caveats ?? [])];
    const heavier = best.row.levels[best.standing.at + 1];
    if (!heavier) caveats.push(say("noHeavier"));
    if (heavier?.stopped && (batch || !best.standing.firstFail)) caveats.push(say("stoppedEarly"));
    caveats.push(...format.warningsAt(best.standing, best.level).map((code) => say("warning", code)));
    const someLackAPrice = rivals.some((shown) => shown.level && shown.standing.price === 0 && !shown.row.rates);
    if (judging.isByPrice(by) && someLackAPrice) caveats.push(say("unpriced"));
    return caveats;
  }

  /** @param {string[]} caveats */
  const sentenceOf = (caveats) => (caveats.length > 0 ? say("note", caveats.join("; ")) : "");

  /** @type {(byRank: Shown[], wording: Wording) => Answer} */
  function answer(byRank, wording) {
    const { batch, noneMeetsSLO } = wording.ranking;
    let notice = noneMeetsSLO ? say("noneMeets") : "";
    if (noneMeetsSLO && batch) notice += say("soBatch");

    const models = byModel(byRank);
    const caveats = models.map((rivals) => caveatsOf(rivals, wording.ranking));
    const [first = []] = caveats.length > 1 ? caveats : [];
    const shared = first.filter((caveat) => caveats.every((list) => list.includes(caveat)));
    const lines = models.map((rivals, i) => {
      const own = caveats[i].filter((caveat) => !shared.includes(caveat));
      return { ...lineFor(rivals, wording), caveat: sentenceOf(own) };
    });
    return { notice, lines, caveat: sentenceOf(shared) };
  }

  return { answer, fewModels };
})();
