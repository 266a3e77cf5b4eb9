// Shows the chosen runs side by side, and two of them in depth.
// Each run's figures come from its own compare.js, so no page is needed for a pair.
"use strict";

(() => {
  const { node } = format;
  const { notice, table } = sideBySide;

  /** @param {Verdict[]} all */
  function verdictList(all) {
    const items = all.map(({ topic, text }) => {
      return node("li", {}, node("strong", { className: "name" }, topic), ` ${text}`);
    });
    return node("ul", { className: "verdicts" }, ...items);
  }

  /** @param {Difference[]} settings */
  function settingsSection(settings) {
    const heading = node("h2", {}, "Settings that differ");
    if (settings.length === 0) return [heading, node("p", {}, "None.")];
    const rows = settings.map(({ name, a, b }) => [name, a, b]);
    return [heading, table(["Setting", "A", "B"], rows, [0, 1, 2])];
  }

  /** @param {number | undefined} share */
  function pointsText(share) {
    if (share === undefined) return format.dash;
    const points = (100 * share).toFixed(1).replace("-", "−");
    return share > 0 ? `+${points}` : points;
  }

  /** @param {ScorePair} pair */
  function testText(pair) {
    const words = verdicts.testInWords(pair);
    const sentence = `${words[0].toUpperCase()}${words.slice(1)}.`;
    const { test } = pair;
    if (!test) return sentence;
    if (test.onlyA + test.onlyB === 0) return `${sentence} Both got the same ones right.`;
    const p = test.p < 0.001 ? "p < 0.001" : `p = ${test.p.toFixed(3)}`;
    if (Math.max(pair.a.samples, pair.b.samples) > 1) {
      return `${sentence} A did better on ${test.onlyA}, and B on ${test.onlyB} (${p}).`;
    }
    return `${sentence} A alone got ${test.onlyA} right, and B alone ${test.onlyB} (${p}).`;
  }

  /** @type {(scores: ScorePair[], sides: Side[]) => HTMLElement[]} */
  function accuracySection(scores, sides) {
    if (scores.length === 0) return [];
    const headings = ["Task", "A", "B", "B − A, points", "Paired test"];
    /** @param {ScorePair} pair */
    function rowOf(pair) {
      const texts = sides.map(({ run }) => run.tasks[pair.a.task]?.text ?? format.dash);
      return [pair.a.label, ...texts, pointsText(pair.difference), testText(pair)];
    }
    const notices = scores.flatMap(({ warning }) => (warning ? [notice(warning)] : []));
    const scoreTable = table(headings, scores.map(rowOf), [0, 4]);
    scoreTable.classList.add("paired");
    return [node("h2", {}, "Accuracy"), ...notices, scoreTable, ...scoreDetails(scores, sides)];
  }

  /** @type {(scores: ScorePair[], sides: Side[]) => HTMLElement[]} */
  function scoreDetails(scores, sides) {
    const rows = scores.flatMap(({ a, difference }) => {
      const [detailsA, detailsB] = sides.map(({ run }) => run.tasks[a.task]?.details ?? []);
      const ofB = new Map(difference === undefined ? [] : detailsB);
      const shared = detailsA.filter(([name]) => ofB.has(name));
      return shared.map(([name, score]) => [a.label, name, score, ofB.get(name) ?? format.dash]);
    });
    if (rows.length === 0) return [];
    const summary = node("summary", {}, "By subject, and other metrics");
    return [node("details", {}, summary, table(["Task", "Subject or metric", "A", "B"], rows, [0, 1]))];
  }

  /** @param {Side} side */
  function heatMap({ letter, run: { needles, context } }) {
    const texts = needles.rows.map((row) => row.map((cell) => cell.text));
    const map = table(needles.headings, texts, [0]);
    const cells = map.querySelectorAll("tbody td, tbody th");
    needles.rows.flat().forEach(({ heat }, i) => {
      if (heat === null) return;
      cells[i].classList.add("heat");
      cells[i].setAttribute("style", `--right: ${100 * heat}%`);
    });
    return [node("p", {}, `${letter}: ${context}`), map];
  }

  /** @param {Side[]} sides */
  function needleSection(sides) {
    const asked = sides.filter(({ run }) => run.context);
    return asked.length > 0 ? [node("h2", {}, "Long context"), ...asked.flatMap(heatMap)] : [];
  }

  /** @param {Drift | null} found */
  function driftSection(found) {
    if (!found) return [];
    const basis = `Greedy replies to ${found.prompts} prompts, up to their first difference, with 95% intervals.`;
    const figures = table(["Replies", "Disagreement", "KL"], drift.rowsOf(found), [0]);
    return [node("h2", {}, "Drift"), node("p", { className: "quiet" }, basis), figures];
  }

  /** @type {(a: Compared, b: Compared) => Promise<Drift | null>} */
  async function driftBetween(a, b) {
    if (!a.drift || a.drift !== b.drift) return null;
    const [ofA, ofB] = await Promise.all([loadGreedy(a.id), loadGreedy(b.id)]);
    return drift.compare(ofA, ofB);
  }

  /** @type {(a: Compared, b: Compared, found: Drift | null) => Verdict[]} */
  function qualityVerdicts(a, b, found) {
    const all = found ? [drift.verdictOn(found)] : [];
    if (a.context && b.context) {
      const text = format.sayer(compareRules.sentences)("context", a.context, b.context);
      all.push({ topic: "Context", ahead: "", text });
    }
    return all;
  }

  /** @type {(pair: CurvePair, drawn: Chart[], axis: string) => HTMLElement} */
  function ratioTable(pair, drawn, axis) {
    if (pair.levels.length === 0) return notice("The two runs measured no load in common.");
    /** @type {(level: LevelPair, figure: string) => string} */
    function cellText({ a, b }, figure) {
      const ratio = a[figure] && figure in b ? ` (${(b[figure] / a[figure]).toFixed(2)}×)` : "";
      return `${format.figure(a[figure])} → ${format.figure(b[figure])}${ratio}`;
    }
    const headings = [axis, ...drawn.map((chart) => `${chart.title}, ${chart.unit}: A → B`)];
    const rows = pair.levels.map((level) => {
      return [format.figure(level.load), ...drawn.map((chart) => cellText(level, chart.figure))];
    });
    return table(headings, rows, []);
  }

  /** @type {(run: Compared, profile: Profile, curve: Curve) => string} */
  const shapeOf = (run, profile, curve) => run.shapes[profile.index][profile.curves.indexOf(curve)];

  /** @type {(profiles: ProfilePair, pair: CurvePair, sides: Side[]) => HTMLElement[]} */
  function overlay({ a, b }, pair, sides) {
    const shape = node("p", { className: "quiet" }, shapeOf(sides[0].run, a, pair.a));
    // Users and rates cannot share an axis.
    if (a.kind.name !== b.kind.name) return [shape];
    const curves = [pair.a, pair.b].map((curve, i) => ({ side: sides[i], curve }));
    const drawn = sideBySide.chartsOf(curves);
    const figures = drawn.map((chart) => sideBySide.chartFigure(curves, chart, a));
    return [shape, ...sideBySide.chartGrid(figures), ratioTable(pair, drawn, a.kind.axis)];
  }

  /** @param {ProfilePair & ProfileVerdict} pair */
  function basisOf({ terms, doubts, warnings }) {
    const slo = terms && node("p", { className: "quiet" }, `Both are held to one SLO: ${format.slo(terms.limits)}.`);
    return [...(slo ? [slo] : []), ...doubts.map(notice), ...warnings.map(notice)];
  }

  /** @type {(pair: ProfilePair & ProfileVerdict, sides: Side[], isOnlyOne: boolean) => HTMLElement[]} */
  function profileSection(pair, sides, isOnlyOne) {
    const overlays = pair.curves.flatMap((curves) => overlay(pair, curves, sides));
    const opening = isOnlyOne ? [] : [verdictList(pair.verdicts), ...basisOf(pair)];
    const { rivalry } = pair;
    const costs = rivalry ? [breakEven.figure(breakEven.inWords(rivalry), rivalry)] : [];
    return [node("h2", {}, verdicts.titleOf(pair)), ...opening, ...costs, ...overlays];
  }

  /** @param {(ProfilePair & ProfileVerdict)[]} profiles */
  function warningsOfVerdict(profiles) {
    if (profiles.length === 1) return basisOf(profiles[0]);
    const doubted = profiles.filter(({ doubts, warnings }) => doubts.length + warnings.length > 0);
    const names = doubted.map(verdicts.titleOf).join("; ");
    return doubted.length > 0 ? [notice(`Warnings bear on ${names}. Each stands under its workload.`)] : [];
  }

  /** @type {(side: Side, paired: Curve[]) => HTMLElement[]} */
  function unpairedNotices({ letter, run }, paired) {
    return run.profiles.flatMap((profile) => {
      const shapes = profile.curves.filter((curve) => !paired.includes(curve)).map((c) => shapeOf(run, profile, c));
      return shapes.map((shape) => notice(`Only ${letter} ran ${profile.name} (${shape}), so it is not compared.`));
    });
  }

  /** @type {(a: Compared, b: Compared, found: Drift | null) => HTMLElement[]} */
  function sections(a, b, found) {
    const sides = sideBySide.sidesOf([a, b]);
    const { settings, profiles: pairs, scores } = comparison.compare(a, b);
    const profiles = pairs.map((pair) => ({ ...pair, ...verdicts.onProfile(pair, readerTerms.over) }));
    const pairedCurves = profiles.flatMap((pair) => pair.curves).flatMap((pair) => [pair.a, pair.b]);
    const answers = [...verdicts.sumUp(profiles, scores), ...qualityVerdicts(a, b, found)];
    return [
      sideBySide.legend(sides),
      node("section", { className: "answer" }, verdictList(answers)),
      ...sides.flatMap(sideBySide.scoreNotices),
      ...warningsOfVerdict(profiles),
      ...settingsSection(settings),
      ...accuracySection(scores, sides),
      ...driftSection(found),
      ...needleSection(sides),
      ...profiles.flatMap((pair) => profileSection(pair, sides, profiles.length === 1)),
      ...sides.flatMap((side) => unpairedNotices(side, pairedCurves)),
    ];
  }

  /** Counts the reader's choices, so that a slow load cannot replace a later one. */
  let latestChoice = 0;

  async function show() {
    latestChoice++;
    const choice = latestChoice;
    const result = view.part("comparison");
    picker.tidy();
    const prompt = picker.prompt();
    if (prompt.length > 0) {
      result.replaceChildren(...prompt);
      return;
    }
    try {
      const runs = await Promise.all(picker.chosenIDs().map(loadRun));
      const [a, b] = runs;
      const found = runs.length === 2 ? await driftBetween(a, b) : null;
      if (choice !== latestChoice) return;
      result.replaceChildren(...(runs.length === 2 ? sections(a, b, found) : sideBySide.sections(runs)));
    } catch (error) {
      result.replaceChildren(notice(String(error)));
    }
    readerTerms.carryInLinks(result);
    glossary.link(result);
  }

  picker.form.hidden = false;
  readerTerms.markUsed();
  view.bind(picker.form, show);
})();
