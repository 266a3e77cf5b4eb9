// Puts a ranking into words. It repeats render/answer.go, and the vector tests in render hold it to Go's answers.
"use strict";

/**
 * @typedef {{model: string, name: string, href: string, colour: number, text: string, caveat: string}} AnswerLine
 * @typedef {{notice: string, lines: AnswerLine[], caveat: string, frontier: AnswerLine[]}} Answer
 * @typedef {{x: number, y: number, shown: Shown}} Point x is speed or accuracy; more y is better value
 * @typedef {{loadWords: string, tokens: string, ranking: Ranking}} Wording what the sentences depend on
 */
const answering = (() => {
  /** How many answers are shown unfolded, and how many frontiers a chart has room for. */
  const fewModels = 4;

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
    if (rivals.some((shown) => shown.level)) {
      return "no setup has a rank, for want of a price or of a finished measurement.";
    }
    return ranking.batch ? "no setup has a throughput with under 1% of its requests lost." : "no setup meets this SLO.";
  }

  /** @type {(standing: Standing, wording: Wording) => string} */
  function figureOf(standing, { ranking, tokens }) {
    const paidFor = standing.machines ? ` for ${format.countOf(standing.machines, "machine")}` : ", by the token";
    const texts = {
      monthly: `$${format.figure(standing.monthly)} a month${paidFor}`,
      cost: `$${format.dollars(standing.cost)} for 1M ${tokens} tokens`,
      perGPU: `${format.figure(standing.perGPU)} tokens a second for each GPU`,
      tokS: `${format.figure(standing.tokS)} tokens a second`,
    };
    return texts[ranking.by];
  }

  /** @type {(standing: Standing, wording: Wording) => string} */
  function loadOf({ max }, { loadWords }) {
    return loadWords ? `${format.figure(max)} ${loadWords}` : format.countOf(max, "user");
  }

  /** @type {(best: Shown, next: Shown, by: RankedBy) => string} */
  function marginOver(best, next, by) {
    const { name } = next.row;
    if (next.standing.rank === best.standing.rank) return `${name} is tied with it.`;
    if (judging.isByPrice(by)) return `${name} costs ${format.margin(next.standing[by], best.standing[by])}.`;
    const margin = format.margin(best.standing[by], next.standing[by]);
    return `That is ${margin} ${margin.endsWith("more") ? "than" : "as"} ${name}.`;
  }

  /** @type {(rivals: Shown[], wording: Wording) => AnswerLine} */
  function lineFor(rivals, wording) {
    const { ranking } = wording;
    const [best] = rivals;
    if (!isRanked(best)) return { ...lineAbout(best, whyUnranked(rivals, ranking)), name: "", href: "" };
    const ranked = rivals.filter(isRanked);
    let text = figureOf(best.standing, wording);
    if (!ranking.batch) text += `, with ${loadOf(best.standing, wording)}`;
    if (ranked.length === 1) return lineAbout(best, `is the only ranked setup, at ${text}.`);
    const next = ranked.find((shown) => shown.row.hardware !== best.row.hardware) ?? ranked[1];
    const claim = judging.isByPrice(ranking.by) ? "is the cheapest" : "does the most work";
    return lineAbout(best, `${claim}, at ${text}. ${marginOver(best, next, ranking.by)}`);
  }

  /** @type {(rivals: Shown[], ranking: Ranking) => string[]} */
  function caveatsOf(rivals, { by, batch }) {
    const [best] = rivals;
    if (!isRanked(best)) return [];
    const caveats = [...(best.row.caveats ?? [])];
    const heavier = best.row.levels[best.standing.at + 1];
    if (!heavier) caveats.push("no heavier load was measured");
    if (heavier?.stopped && (batch || !best.standing.firstFail)) caveats.push("heavier loads were stopped early");
    caveats.push(...format.warningsAt(best.standing, best.level).map((code) => `warning ${code}`));
    const someLackAPrice = rivals.some((shown) => shown.level && shown.standing.price === 0 && !shown.row.rates);
    if (judging.isByPrice(by) && someLackAPrice) caveats.push("setups with no price are left out");
    return caveats;
  }

  /** @param {string[]} caveats */
  const sentenceOf = (caveats) => (caveats.length > 0 ? `Note: ${caveats.join("; ")}.` : "");

  /**
   * The ranked rows as points, in a group for each model where the models are few.
   * @type {(byRank: Shown[], by: RankedBy, across: (shown: Shown) => number | undefined) => Point[][]}
   */
  function pointGroups(byRank, by, across) {
    /** @param {Shown} shown */
    function pointOf(shown) {
      const y = judging.isByPrice(by) ? -shown.standing.cost : shown.standing[by];
      return { x: across(shown) ?? 0, y, shown };
    }
    const models = byModel(byRank);
    const groups = models.length > fewModels ? [models.flat()] : models;
    return groups.map((group) => group.filter(isRanked).map(pointOf).filter(({ x, y }) => x !== 0 && y !== 0));
  }

  /** @type {(byRank: Shown[], by: RankedBy) => AnswerLine[]} */
  function frontierLines(byRank, by) {
    const groups = pointGroups(byRank, by, (shown) => shown.level?.speed);
    return groups.flatMap(judging.frontier).map(({ x, y, shown }) => {
      const value = judging.isByPrice(by) ? `$${format.dollars(-y)}` : `${format.figure(y)} tok/s`;
      return lineAbout(shown, `${value} at ${format.figure(x)} tok/s/user`);
    });
  }

  /** @type {(byRank: Shown[], wording: Wording) => Answer} */
  function answer(byRank, wording) {
    const { by, batch, noneMeetsSLO } = wording.ranking;
    let notice = noneMeetsSLO ? "No setup meets this SLO." : "";
    if (noneMeetsSLO && batch) notice += " So this is the batch view, which has no latency limit.";

    const models = byModel(byRank);
    const caveats = models.map((rivals) => caveatsOf(rivals, wording.ranking));
    const [first = []] = caveats.length > 1 ? caveats : [];
    const shared = first.filter((caveat) => caveats.every((list) => list.includes(caveat)));
    const lines = models.map((rivals, i) => {
      const own = caveats[i].filter((caveat) => !shared.includes(caveat));
      return { ...lineFor(rivals, wording), caveat: sentenceOf(own) };
    });
    return { notice, lines, caveat: sentenceOf(shared), frontier: frontierLines(byRank, by) };
  }

  return { answer, pointGroups, fewModels };
})();
